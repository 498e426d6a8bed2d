const attribute = (text: string): string => text.replace(/["<>\r\n]/g, " ");

/** Text that must not be taken for an order, in a wrapper that it cannot close. */
export function markAsData(source: string, author: string | null, text: string): string {
  const by = author ? ` author="${attribute(author)}"` : "";
  return `<data source="${attribute(source)}"${by}>\n${text.replace(/<(?=\s*\/?\s*(data|message)\b)/gi, "&lt;")}\n</data>`;
}

export function markAsMessage(source: string, author: string | null, text: string): string {
  return `<message from="${attribute(author ?? "")}" via="${attribute(source)}">\n${text}\n</message>`;
}
