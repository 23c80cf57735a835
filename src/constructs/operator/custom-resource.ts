import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { KubeObject } from '../../core/kube/object';
import { propError } from '../../core/util/errors';
import { deepCopy, isRecord, Json } from '../../core/util/json';
import { ObjectWriter } from '../app/manifest-object';
import { pathOf } from '../props/diagnostics';

/** One version of a custom kind. */
export interface CustomResourceType {
  /** The group and the version, as in `cert-manager.io/v1`. */
  readonly apiVersion: string;

  /** The kind, as in `Certificate`. */
  readonly kind: string;

  /**
   * Whether its objects lie outside every namespace, and so do not take the chart's.
   *
   * @default false
   */
  readonly clusterScoped?: boolean;
}

/** The base of the kinds in `operators/NAME/index.ts`. It writes its props as they are, and converts or drops nothing. */
export class CustomResource extends ApiObject {
  private readonly writer: ObjectWriter;

  /**
   * @param props `metadata` and the kind's top-level fields. `metadata.name` defaults to `id`.
   */
  constructor(scope: Construct, id: string, type: CustomResourceType, props?: any) {
    const object = objectOf(pathOf(scope, id), id, type, props ?? {});
    const { name, namespace } = object.metadata;
    super(scope, id, { apiVersion: object.apiVersion, kind: object.kind, metadata: { name, namespace } });
    this.writer = new ObjectWriter(this, () => object, { isClusterScoped: type.clusterScoped });
  }

  /** Adds JSON patches, which are applied at synth. */
  public addJsonPatch(...ops: JsonPatch[]): void {
    this.writer.addPatches(ops);
  }

  /** The object as it is written. */
  public toJson(): any {
    return this.writer.toJson();
  }
}

function objectOf(where: string, id: string, { apiVersion, kind }: CustomResourceType, props: Json): KubeObject {
  if (!isRecord(props)) throw propError(where, 'props', props, 'Give a map.');
  for (const [field, own] of Object.entries({ apiVersion, kind })) {
    if ((props[field] ?? own) === own) continue;
    throw propError(where, field, props[field], `This class writes "${own}". Remove it, or use another class.`);
  }
  const metadata = props.metadata ?? {};
  if (!isRecord(metadata)) throw propError(where, 'metadata', metadata, 'Give a map.');
  const name = metadata.name ?? (metadata.generateName ? undefined : id);
  return deepCopy({ ...props, apiVersion, kind, metadata: { ...metadata, name } });
}
