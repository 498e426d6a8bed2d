import { shortName } from "../projects/repositories.ts";

export interface PullName {
  repository: string;
  number: number;
}

/** The same however the repository's name is capitalized. */
export const pullKey = ({ repository, number }: PullName): string => `${repository.toLowerCase()}#${number}`;
export const fullLabel = ({ repository, number }: PullName): string => `${repository}#${number}`;
export const shortLabel = ({ repository, number }: PullName): string => `${shortName({ name: repository })}#${number}`;
export const shortSha = (sha: string): string => sha.slice(0, 7);
export const pullRef = (number: number): string => `refs/pull/${number}/head`;
