/** All that `KIND.list` gives, page after page. */
export async function readPages(call, kind, input) {
  const listed = [];
  let cursor = null;
  do {
    const page = await call(`${kind}.list`, { ...input, cursor });
    listed.push(...page[kind]);
    cursor = page.nextCursor;
  } while (cursor);
  return listed;
}
