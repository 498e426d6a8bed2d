const NODE_MAJOR = 24;
// The first whose HTTP server can decline an upgrade.
const NODE_MINOR = 9;
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
const isRecentNode = major > NODE_MAJOR || (major === NODE_MAJOR && minor >= NODE_MINOR);

module.exports = { NODE_MAJOR, NODE_MINOR, isRecentNode };
