import { JsonObject, Sourced } from '../manifest/object';

/** A registry+v1 bundle in memory. */
export interface BundleContents {
  readonly csv: Sourced;
  /** The rest of `manifests/`: CRDs and extras. */
  readonly objects: readonly Sourced[];
  /** The map under `annotations:` in `metadata/annotations.yaml`. */
  readonly annotations: JsonObject;
  /** The text of every other file in `metadata/`, by name. */
  readonly metadataFiles: Readonly<Record<string, string>>;
  /** What is only carried along, by path in the bundle: documents that are no objects, binary files, `tests/`. */
  readonly otherFiles?: Readonly<Record<string, string | Buffer>>;
  /** Oddities met while reading, each with its file and line. */
  readonly warnings: readonly string[];
}
