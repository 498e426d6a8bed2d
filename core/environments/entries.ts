/** What setting a machine up adds to the transcript. The model is not shown these. */
export type EnvironmentEntry = never;
