/** The text of one document, and the line of the file on which it starts. */
export interface Chunk {
  readonly text: string;
  readonly firstLine: number;
}

/** Cuts a stream of YAML documents, or of JSON values, so that only one is being parsed at a time. */
export function splitDocuments(text: string): Chunk[] {
  const starts = jsonValueStarts(text) ?? yamlDocumentStarts(text);
  let line = 1;
  return starts.map((start, index) => {
    const chunk = { text: text.slice(start, starts[index + 1]), firstLine: line };
    if (index + 1 < starts.length) line = lineAt(chunk, chunk.text.length);
    return chunk;
  });
}

export function lineAt({ text, firstLine }: Chunk, offset: number): number {
  let line = firstLine;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

function yamlDocumentStarts(text: string): number[] {
  // A directive belongs to the marker below it, so such a file stays whole.
  if (text.includes('%') && /%(?<=(?:^|\n)%)(?:YAML|TAG) /.test(text)) return [0];
  return [0, ...Array.from(text.matchAll(/\n---(?=[ \t\r\n]|$)/g), (marker) => marker.index + 1)];
}

/** Undefined unless the text is nothing but bracketed values and white space. */
function jsonValueStarts(text: string): number[] | undefined {
  const starts: number[] = [];
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '{' || char === '[') {
      if (depth++ === 0) starts.push(starts.length === 0 ? 0 : at);
    } else if (depth === 0) {
      if (char > ' ') return undefined;
    } else if (char === '}' || char === ']') {
      depth--;
    } else if (char === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
    } else if (char === "'" || char === '#') {
      return undefined;
    }
  }
  return starts;
}
