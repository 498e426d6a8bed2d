export const NODE_MAJOR = 24;
export const isRecentNode = Number.parseInt(process.versions.node, 10) >= NODE_MAJOR;
