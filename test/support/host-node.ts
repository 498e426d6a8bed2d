/** PATH with the host's own Node and npm, as a user has them: not those that the tests were started with. */
export const HOST_PATH = process.env.PATH.split(":")
  .filter((path) => !/node_modules|programs\/nodejs/.test(path))
  .join(":");
