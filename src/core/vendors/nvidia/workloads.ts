import { imageNameOf, parseReference } from '../../image/reference';
import { Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { Container, PodSpec } from '../../kube/types';
import { isVersion } from '../../operator/version-range';
import { oncePer } from '../../util/collections';
import { Json, recordsIn, stringsIn } from '../../util/json';
import { GFD_PROGRAM, MPS_PROGRAM, PLUGIN_PROGRAM } from './names';

export const DRA_PROGRAM = 'gpu-kubelet-plugin';

/** A DaemonSet that runs one of NVIDIA's programs, whoever wrote it. */
export interface Daemon {
  readonly at: Sourced;
  readonly program: string;
  readonly pod: PodSpec;
  readonly container: Container;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly version?: string;
}

const allDaemonsIn = oncePer((objects: ObjectSet): Daemon[] =>
  objects.pods.flatMap(({ owner: at, template: { spec: pod } }) =>
    (at.object.kind === 'DaemonSet' ? recordsIn(pod.containers) : []).flatMap((container): Daemon | [] => {
      const program = programOf(container);
      const version = versionOf(container.image, at.object.metadata.labels?.['app.kubernetes.io/version']);
      return program ? { at, program, pod, container, env: envOf(container.env), version } : [];
    }),
  ),
);

export function daemonsIn(objects: ObjectSet, program: string): Daemon[] {
  return allDaemonsIn(objects).filter((daemon) => daemon.program === program);
}

export function envOf(env: Json): Record<string, string> {
  const entries = recordsIn(env).filter(
    ({ name, value }) => typeof name === 'string' && typeof value === 'string' && value !== '',
  );
  return Object.fromEntries(entries.map(({ name, value }) => [name, value]));
}

/** The release that an image's tag shows, else the first that one of the other values does. */
export function versionOf(image: Json, ...others: Json[]): string | undefined {
  const versions = stringsIn([parseReference(image)?.tag, ...others]).map(
    (text) => /^v?(\d+\.\d+\.\d+)/.exec(text)?.[1],
  );
  return versions.find(isVersion);
}

function programOf({ name, image, command }: Container): string | undefined {
  const [program] = stringsIn(command);
  if ([PLUGIN_PROGRAM, GFD_PROGRAM, MPS_PROGRAM].includes(program)) return program;
  // The DRA driver starts from a script, and the static manifests use the image's entry point.
  if (name === 'gpus' && /dra-driver/.test(imageNameOf(image) ?? '')) return DRA_PROGRAM;
  const isPlugin =
    name === `${PLUGIN_PROGRAM}-ctr` || (typeof image === 'string' && image.includes('nvidia/k8s-device-plugin'));
  return program === undefined && isPlugin ? PLUGIN_PROGRAM : undefined;
}
