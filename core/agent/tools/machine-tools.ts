import type { Tool } from "../tool.ts";
import { bash } from "./bash.ts";
import { editFile } from "./edit-file.ts";
import { fetchPage } from "./fetch-page.ts";
import { openPullRequest } from "./open-pull-request.ts";
import { readFile } from "./read-file.ts";
import { sendFile } from "./send-file.ts";
import { writeFile } from "./write-file.ts";

export const machineTools: Tool[] = [bash, readFile, writeFile, editFile, fetchPage, sendFile, openPullRequest];
