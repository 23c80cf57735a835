import { gzipSync } from 'node:zlib';
import { Header, Pax } from 'tar';

const BLOCK = 512;
/** Where gzip records the operating system, and its code for an unknown one. */
const [SYSTEM_OFFSET, UNKNOWN_SYSTEM] = [9, 255];

/** A tar of files in the order given. Times, owners and modes are fixed, so that equal files give equal bytes. */
export function tarOf(files: ReadonlyMap<string, Buffer>, { listsFolders }: { listsFolders: boolean }): Buffer {
  const blocks: Buffer[] = [];
  const folders = new Set<string>();
  for (const [name, content] of files) {
    for (const { index } of listsFolders ? name.matchAll(/\//g) : []) {
      const folder = name.slice(0, index! + 1);
      if (!folders.has(folder)) blocks.push(...headerOf(folder, undefined));
      folders.add(folder);
    }
    blocks.push(...headerOf(name, content.length), content, Buffer.alloc((BLOCK - (content.length % BLOCK)) % BLOCK));
  }
  return Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]);
}

/** @param size undefined for a folder */
function headerOf(path: string, size: number | undefined): Buffer[] {
  const entry =
    size === undefined ? { type: 'Directory' as const, mode: 0o755 } : { type: 'File' as const, mode: 0o644 };
  const header = new Header({ path, ...entry, size: size ?? 0, uid: 0, gid: 0, mtime: new Date(0) });
  const block = Buffer.alloc(BLOCK);
  const needsPax = header.encode(block);
  return needsPax ? [new Pax({ path }).encode(), block] : [block];
}

export function gzipped(bytes: Buffer): Buffer {
  const packed = gzipSync(bytes);
  packed[SYSTEM_OFFSET] = UNKNOWN_SYSTEM;
  return packed;
}
