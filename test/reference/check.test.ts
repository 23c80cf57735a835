import { findBundles, readBundle } from '../../src/core/olm/bundle/read';
import { manifestFiles } from '../../src/core/util/files';
import { hasKind, readDocuments } from '../../src/core/yaml/read';
import { findingsIn } from '../support/check';
import { cli } from '../support/cli';
import { reference } from '../support/files';

const TIMEOUT_MS = 180_000;
const errorsIn = (objects: any[]) =>
  findingsIn(objects).flatMap(({ severity, text }) => (severity === 'error' ? [text] : []));

test(
  'check finds no error in the 26 published bundles',
  async () => {
    expect(await cli('check', reference('bundles'))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Checked 26 bundles: 0 errors'),
    });
  },
  TIMEOUT_MS,
);

test(
  "the bundles' objects have no error as plain objects, but for the Secret that MetalLB ships twice",
  () => {
    const bundles = findBundles(reference('bundles')).map(readBundle);
    expect(bundles).toHaveLength(26);
    expect(bundles.flatMap(({ csv, objects }) => errorsIn([csv, ...objects].map(({ object }) => object)))).toEqual([
      expect.stringMatching(/duplicate-object.*metallb-webhook-cert/),
    ]);
  },
  TIMEOUT_MS,
);

test.each(['intel', 'codeflare', 'cloud-controller', 'olm', 'namespace-scope/deploy', 'namespace-scope/helm-rendered'])(
  "no manifest of upstream's under %s has an error",
  (folder) => {
    const files = manifestFiles(reference(folder)).filter((file) => /\.ya?ml$/.test(file));
    const objectsIn = (file: string) =>
      readDocuments(file, { onRepeatedKey: () => {} }).flatMap(({ object }) =>
        hasKind(object) && object.metadata ? [object] : [],
      );
    expect(files.length).toBeGreaterThan(0);
    expect(files.flatMap((file) => errorsIn(objectsIn(file)).map((error) => `${file}: ${error}`))).toEqual([]);
  },
  TIMEOUT_MS,
);
