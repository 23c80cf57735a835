import { InputError, show } from '../../util/errors';
import { displayName, readText } from '../../util/files';
import { isRecord, Json, JsonObject } from '../../util/json';
import { documentsIn, hasKind } from '../../yaml/read';

const KEY = 'images.json';

/** The map in OpenShift's images.json, read from that file or from a manifest of the ConfigMap that holds it. */
export function readImagesFile(file: string): JsonObject {
  const name = displayName(file);
  let documents = valuesIn(readText(file), name);
  if (documents.some(hasKind)) {
    const texts = documents.map((object) => object.data?.[KEY]).filter((text) => typeof text === 'string');
    documents = texts.flatMap((text) => valuesIn(text, `${name} (${KEY})`));
  }
  if (documents.length === 1 && isRecord(documents[0])) return documents[0];
  const found = documents.length === 1 ? show(documents[0]) : `${documents.length} maps of images`;
  throw new InputError(
    `${name}: this holds ${found}. Give OpenShift's ${KEY}, or the one ConfigMap that has that key.`,
  );
}

function valuesIn(text: string, name: string): Json[] {
  return documentsIn(text, name).map(({ object }) => object);
}
