import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { Parser, ReadEntry } from 'tar';
import { InputError, show } from '../../core/util/errors';

const GUNZIP_CHUNK = 256 * 1024;
const MAGIC_LENGTH = 4;

export interface ArchiveLimits {
  /** Unpacked. */
  readonly bytes: number;
  readonly entries: number;
}

/** Reads tar archives, plain or in gzip or zstd, as they arrive. The limits hold for all of them together. */
export class ArchiveReader {
  private bytes = 0;
  private entries = 0;

  constructor(
    /** Names the archives in messages. */
    private readonly subject: string,
    private readonly limits: ArchiveLimits,
  ) {}

  /** `visit` gets each entry with its path made plain, and may listen for its data. Nothing is written here. */
  public async read(pieces: AsyncIterable<Buffer>, visit: (name: string, entry: ReadEntry) => void): Promise<void> {
    let isOver = false;
    const parser = new Parser({
      strict: true,
      onReadEntry: (entry) => {
        if (++this.entries > this.limits.entries) this.refuse(`${this.limits.entries} files`);
        this.checkSize(entry.size);
        visit(this.plainPath(entry.path), entry);
        entry.resume();
      },
    });
    // Everything here is synchronous, so with no listener for errors the parser throws them.
    parser.on('eof', () => (isOver = true));
    try {
      await decompress(pieces, (piece) => {
        if (!isOver) parser.write(piece);
        this.bytes += piece.length;
        this.checkSize(0);
      });
      if (!isOver) parser.end();
    } catch (error) {
      if (error instanceof InputError || (error as NodeJS.ErrnoException).syscall) throw error;
      const fault = `this is damaged, or is not a tar archive in gzip or zstd (${(error as Error).message})`;
      throw new InputError(`${this.subject}: ${fault}.`);
    }
  }

  /** Without a leading `/` or `./`, or a trailing `/`. */
  public plainPath(name: string): string {
    const steps = name.split('/').filter((step) => step !== '' && step !== '.');
    if (!steps.includes('..')) return steps.join('/');
    throw new InputError(`${this.subject}: the entry ${show(name)} leads outside its folder, so it is refused.`);
  }

  private checkSize(coming: number): void {
    if (this.bytes + coming > this.limits.bytes) this.refuse(`${this.limits.bytes / 2 ** 20} MiB unpacked`);
  }

  private refuse(limit: string): never {
    throw new InputError(`${this.subject}: this is larger than the limit of ${limit}.`);
  }
}

/** Goes by the first bytes, as OLM does, since media types are often wrong. */
async function decompress(pieces: AsyncIterable<Buffer>, write: (piece: Buffer) => void): Promise<void> {
  const rest = pieces[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  for (let next; head.length < MAGIC_LENGTH && !(next = await rest.next()).done;) {
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncIterable<Buffer> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }

  const magic = head.toString('hex', 0, MAGIC_LENGTH);
  if (magic.startsWith('1f8b')) {
    const source = Readable.from(whole(), { highWaterMark: 4 });
    await pipeline(source, createGunzip({ chunkSize: GUNZIP_CHUNK }), async (unpacked: AsyncIterable<Buffer>) => {
      for await (const piece of unpacked) write(piece);
    });
  } else if (/^(28b52ffd|5.2a4d18)/.test(magic)) {
    const zstd = new Decompress((block) => write(Buffer.from(block)));
    for await (const piece of whole()) zstd.push(piece);
    zstd.push(new Uint8Array(), true);
  } else {
    for await (const piece of whole()) write(piece);
  }
}
