import { Sourced } from '../../kube/object';
import { allContainersOf } from '../../kube/pods';
import { Crd } from '../../kube/types';
import { ApiDescription, Csv, CsvSpec } from '../../operator/csv';
import { BundleContents } from '../../operator/model';
import { conform } from '../../operator/schema/conform';
import { compareText, deepCopy, getOwn, isRecord, Json, JsonObject, recordsIn, valueAt } from '../../util/json';
import { readMetadataLists } from '../bundle/metadata';

interface Property {
  readonly type: string;
  readonly value: Json;
}

/** The `olm.bundle` document, as `opm render` makes it. Without an image, the manifests go inline. */
export function bundleDocument(bundle: BundleContents, packageName: string, image: string | undefined): JsonObject {
  const csv = withScalarsQuoted(bundle.csv.object);
  const { version, release } = csv.spec ?? {};
  const properties = [
    { type: 'olm.package', value: { packageName, version, release } },
    ...apiProperties(bundle),
    ...declaredProperties(bundle).filter(({ type }) => type !== 'olm.package'),
  ];
  const unique = new Map(properties.map((property) => [JSON.stringify(property), property]));
  const sorted = [...unique].sort(([left], [right]) => compareText(left, right)).map(([, property]) => property);
  return {
    schema: 'olm.bundle',
    package: packageName,
    name: csv.metadata.name,
    image,
    properties: [...sorted, ...(image ? [csvMetadata(csv)] : inlineObjects(csv, bundle))],
    relatedImages: relatedImagesOf(csv, image),
  };
}

/** OLM's loader takes a bare `4.2` or `false` in a bundle's YAML for text. In a catalog, it must be text. */
function withScalarsQuoted(csv: Csv): Csv {
  const parts: [string[], string][] = [
    [['metadata', 'annotations'], 'text{}'],
    [['metadata', 'labels'], 'text{}'],
    [['spec'], 'CsvSpec'],
  ];
  const bare = parts.flatMap(([start, type]) =>
    conform(valueAt(csv, start), type).misfits.flatMap(({ kind, path }) =>
      kind === 'unquoted' ? [[...start, ...path]] : [],
    ),
  );
  const quoted = bare.length > 0 ? deepCopy(csv) : csv;
  for (const path of bare) valueAt(quoted, path.slice(0, -1))[path.at(-1)!] = String(valueAt(csv, path));
  return quoted;
}

function apiProperties({ csv, objects }: BundleContents): Property[] {
  const { customresourcedefinitions: crds, apiservicedefinitions: services } = csv.object.spec ?? {};
  const provided = objects
    .filter(({ object }) => object.kind === 'CustomResourceDefinition')
    .flatMap(({ object: { spec } }: Sourced<Crd>) => {
      const versions = [...recordsIn(spec?.versions).map(({ name }) => name), spec?.version].filter(Boolean);
      return versions.map((version) => ({ group: spec!.group, kind: spec!.names?.kind, version }));
    });
  const required = recordsIn(crds?.required).map((api) => ({
    ...api,
    group: String(api.name).replace(/^[^.]*\./, ''),
  }));
  return [
    ...[...provided, ...recordsIn(services?.owned)].map((api) => apiProperty('olm.gvk', api)),
    ...[...required, ...recordsIn(services?.required)].map((api) => apiProperty('olm.gvk.required', api)),
  ];
}

function apiProperty(type: string, { group, kind, version }: Partial<ApiDescription>): Property {
  return { type, value: { group, kind, version } };
}

/** The properties by which a bundle says what else it needs. */
export function requirementProperties(bundle: BundleContents): Property[] {
  const properties = [...apiProperties(bundle), ...declaredProperties(bundle)];
  return properties.filter(({ type }) => /^olm\.(\w+\.required|constraint|label)$/.test(type));
}

/** From `dependencies.yaml`, `properties.yaml` and the CSV's `olm.properties`. */
function declaredProperties({ csv, metadataFiles }: BundleContents): Property[] {
  const { dependencies, properties } = readMetadataLists(metadataFiles);
  const required = recordsIn(dependencies).map(({ type, value }) => {
    if (type === 'olm.gvk') return apiProperty('olm.gvk.required', value ?? {});
    if (type !== 'olm.package') return { type, value };
    return { type: 'olm.package.required', value: { packageName: value?.packageName, versionRange: value?.version } };
  });
  const declared = [...recordsIn(properties), ...annotatedProperties(csv.object)];
  return [...required, ...declared.map(({ type, value }) => ({ type, value }))];
}

/** opm too passes over an annotation that is not JSON. */
function annotatedProperties(csv: Csv): JsonObject[] {
  try {
    return recordsIn(JSON.parse(getOwn(csv.metadata.annotations, 'olm.properties') ?? '[]'));
  } catch {
    return [];
  }
}

/** What consoles show of a bundle without pulling it. */
function csvMetadata({ metadata, spec = {} }: Csv): Property {
  const value: JsonObject = {
    annotations: metadata.annotations,
    apiServiceDefinitions: spec.apiservicedefinitions,
    crdDescriptions: spec.customresourcedefinitions,
    labels: metadata.labels,
  };
  const fields =
    'description displayName installModes keywords links maintainers maturity minKubeVersion nativeAPIs provider';
  for (const field of fields.split(' ')) value[field] = spec[field as keyof CsvSpec];
  return { type: 'olm.csv.metadata', value };
}

function inlineObjects(csv: Csv, { objects }: BundleContents): Property[] {
  return [csv, ...objects.map(({ object }) => object)].map((object) => ({
    type: 'olm.bundle.object',
    value: { data: Buffer.from(JSON.stringify(object)).toString('base64') },
  }));
}

/** Mirroring tools copy exactly these: the CSV's list, the bundle image and each container's image. */
function relatedImagesOf(csv: Csv, bundleImage: string | undefined): JsonObject[] {
  const listed = recordsIn(csv.spec?.relatedImages).map(({ name, image }) => ({ name: name ?? '', image }));
  const containers = allContainersOf(csv);
  const further = new Set([bundleImage, ...containers.map(({ image }) => image)].filter(Boolean));
  for (const { image } of listed) further.delete(image);
  return [...listed, ...Array.from(further, (image) => ({ name: '', image }))];
}

/** The `olm.package` document, described as the newest bundle describes itself. */
export function packageDocument(name: string, defaultChannel: string, newest: Csv): JsonObject {
  const icon = newest.spec?.icon?.[0];
  const base64data = isRecord(icon) ? cleanBase64(icon.base64data) : undefined;
  return {
    schema: 'olm.package',
    name,
    defaultChannel,
    description: newest.spec?.description || undefined,
    icon: base64data ? { base64data, mediatype: icon!.mediatype } : undefined,
  };
}

/** Whether opm can decode it. Go allows line breaks, and nothing else that is stray. */
export function isBase64(text: unknown): boolean {
  if (typeof text !== 'string') return false;
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
}

/** Published icons have spaces, no padding or a data URL's prefix, which browsers forgive. Undefined if it is not base64. */
export function cleanBase64(text: unknown): string | undefined {
  if (typeof text !== 'string') return undefined;
  if (isBase64(text)) return text;
  const bare = text.replace(/^\s*data:[^,]*;base64,/, '').replace(/\s/g, '');
  return /^[\w+/-]+=*$/.test(bare) ? Buffer.from(bare, 'base64').toString('base64') : undefined;
}
