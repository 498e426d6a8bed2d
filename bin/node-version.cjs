const NODE_MAJOR = 24;
const isRecentNode = Number.parseInt(process.versions.node, 10) >= NODE_MAJOR;

module.exports = { NODE_MAJOR, isRecentNode };
