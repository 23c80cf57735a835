import { parseReference } from '../../core/image/reference';
import { compareText } from '../../core/util/json';
import { Output } from '../command';
import { RegistryClient } from './client';
import { DockerCredentials } from './credentials';
import { Http, HttpOptions, RegistryError } from './http';

export interface ResolveOptions extends HttpOptions {
  readonly concurrency: number;
}

interface Resolved {
  readonly digests: ReadonlyMap<string, string>;
  readonly failures: readonly { readonly image: string; readonly reason: string }[];
}

/** Looks up each `repository:tag`, a few at a time. One failure does not stop the others. */
export async function resolveTags(tags: readonly string[], options: ResolveOptions, output: Output): Promise<Resolved> {
  const waiting = [...new Set(tags)].sort();
  const total = waiting.length;
  const digests = new Map<string, string>();
  const failures: { image: string; reason: string }[] = [];
  const notify = (message: string): void => output.err(message);
  const client = new RegistryClient(new Http(options, notify), new DockerCredentials(options.timeoutMs, notify));

  const work = async (): Promise<void> => {
    for (let image; (image = waiting.shift());) {
      try {
        digests.set(image, await client.digestOf(parseReference(image)!));
      } catch (error) {
        if (!(error instanceof RegistryError)) throw error;
        failures.push({ image, reason: error.message });
      }
      output.err(`[${digests.size + failures.length}/${total}] ${image}${digests.has(image) ? '' : ' failed'}`);
    }
  };
  await Promise.all(Array.from({ length: Math.min(options.concurrency, total) }, work));
  return { digests, failures: failures.sort((left, right) => compareText(left.image, right.image)) };
}
