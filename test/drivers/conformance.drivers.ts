import { describeDriver } from "../core/machines/conformance.ts";
import { DRIVER, openDriver } from "./engine.ts";

describeDriver(DRIVER, openDriver);
