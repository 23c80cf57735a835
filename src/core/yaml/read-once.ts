import { Sourced } from '../kube/object';
import { addToGroup } from '../util/collections';
import { decodeText, manifestFiles, readBytes } from '../util/files';
import { isRecord, Json, recordsIn } from '../util/json';
import { originInFile } from '../util/origin';
import { copyAroundShared, share } from '../util/shared';
import type { ParseOptions } from './parse';
import { asObject, documentsIn } from './read';
import { SchemaFields } from './schema-fields';

/** Bounds what a process holds on to. Files beyond it are parsed each time. */
const MOST_BYTES_KEPT = 32 * 1024 * 1024;

const keptBySize = new Map<number, { bytes: Buffer; documents: Sourced<Json>[] }[]>();
const schemaFields = new SchemaFields();
let bytesKept = 0;

/**
 * The documents of a file, for an app, whose clusters often import the same ones. The file is read each time, and equal
 * bytes are parsed once. Each caller gets its own documents, but for the schemas of CRDs, which are shared.
 */
export function readFileOnce(file: string, { onRepeatedKey }: ParseOptions = {}): Sourced<Json>[] {
  const bytes = readBytes(file);
  let documents = keptBySize.get(bytes.length)?.find((kept) => kept.bytes.equals(bytes))?.documents;
  if (!documents) {
    let hasWarned = false;
    const warn = (message: string): void => {
      hasWarned = true;
      onRepeatedKey!(message);
    };
    const text = decodeText(bytes, file);
    if (bytesKept + bytes.length > MOST_BYTES_KEPT) return documentsIn(text, file, { onRepeatedKey });
    bytesKept += bytes.length;
    documents = documentsIn(text, file, { onRepeatedKey: onRepeatedKey && warn, schemaFields });
    for (const { object } of documents) shareSchemas(object);
    // A small file is read into a larger buffer.
    const own = bytes.buffer.byteLength > bytes.length ? Buffer.from(bytes) : bytes;
    if (!hasWarned) addToGroup(keptBySize, bytes.length, { bytes: own, documents });
  }
  return documents.map(({ object, origin }) => ({
    object: copyAroundShared(object),
    origin: originInFile(origin, file),
  }));
}

/** As `readObjects`, through `readFileOnce`. */
export function readObjectsOnce(path: string): Sourced[] {
  return manifestFiles(path)
    .flatMap((file) => readFileOnce(file))
    .map(asObject);
}

function shareSchemas(document: Json): void {
  if (document?.kind !== 'CustomResourceDefinition' || document.apiVersion !== 'apiextensions.k8s.io/v1') return;
  for (const { schema } of recordsIn(document.spec?.versions)) {
    if (isRecord(schema?.openAPIV3Schema)) share(schema.openAPIV3Schema);
  }
}
