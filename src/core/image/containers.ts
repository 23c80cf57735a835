import { KubeObject } from '../kube/object';
import { isCsv } from '../kube/olm';
import { allContainersOf } from '../kube/pods';
import { getOwn, JsonObject, recordsIn } from '../util/json';

/** Images by container name. An empty or absent one keeps what the container has. */
export type ContainerImages = Readonly<Record<string, string | undefined>>;

/**
 * Gives each container, init container and ephemeral container the image listed under its name, in place, in any
 * workload, Pod or CSV. Other containers stay as they are. Returns the names that it found.
 */
export function substituteContainerImages(object: KubeObject, images: ContainerImages): string[] {
  const containers = allContainersOf(object);
  const names: string[] = [];
  const replaced = new Map<string, string>();
  for (const container of containers) {
    const image = getOwn(images, container.name);
    if (!image) continue;
    names.push(container.name);
    if (container.image && container.image !== image) replaced.set(container.image, image);
    container.image = image;
  }
  if (isCsv(object)) followInCsv(object, containers, replaced);
  return names;
}

/** A CSV repeats its containers' images for OperatorHub and for mirroring tools, which would else get the old ones. */
function followInCsv(csv: KubeObject, containers: readonly JsonObject[], replaced: ReadonlyMap<string, string>): void {
  const annotations = csv.metadata?.annotations;
  const related = recordsIn(csv.spec?.relatedImages);
  const inUse = new Set(containers.flatMap(({ image, env }) => [image, ...recordsIn(env).map(({ value }) => value)]));
  for (const [before, after] of replaced) {
    if (annotations?.containerImage === before && !containers.some(({ image }) => image === before)) {
      annotations.containerImage = after;
    }
    const entries = related.filter(({ image }) => image === before);
    if (!inUse.has(before)) {
      for (const entry of entries) entry.image = after;
    } else if (entries.length > 0 && !related.some(({ image }) => image === after)) {
      csv.spec.relatedImages.push({ name: containers.find(({ image }) => image === after)?.name, image: after });
    }
  }
}
