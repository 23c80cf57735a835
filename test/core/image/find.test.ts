import { findImages } from '../../../src/core/image/find';
import { configMap, digestOf, imagesIn, podWith, widget } from '../../support/images';

const FULL = 'quay.example/corp/app:1';
const inContainer = (fields: object) => ({ ...podWith(), spec: { containers: [{ name: 'main', ...fields }] } });
const inVariable = (name: string, value: unknown) => imagesIn(inContainer({ env: [{ name, value }] }));

test('any reference counts in a container of any list, an image volume, relatedImages and RELATED_IMAGE_*', () => {
  const spec = {
    template: { spec: { containers: [{ image: 'a' }], initContainers: [{ image: 'b' }] } },
    ephemeralContainers: [{ image: 'c', env: [{ name: 'RELATED_IMAGE_TAG', value: 'd' }] }],
    volumes: [{ name: 'model', image: { reference: 'e', pullPolicy: 'Always' } }],
    relatedImages: [{ name: FULL, image: 'f' }],
  };
  expect(imagesIn(widget(spec))).toEqual(['a', 'b', 'c', 'd', 'e', 'f']);
});

test.each([
  ['WORKER', FULL, true],
  ['WORKER', `localhost/app@${digestOf('a')}`, true],
  ['WORKER', 'corp/app:1', false],
  ['WORKER', 'quay.example/corp/app', false],
  ['WORKER_IMAGE', 'app:1', true],
  ['WORKER_IMAGE', 'quay.example/corp/app', true],
  ['WORKER_IMAGE', 'corp/app', false],
  ['WORKER_IMAGE', 'placeholder', false],
  ['WORKER_IMAGE', '$(RELATED_IMAGE_WORKER)', false],
  ['WORKER_IMAGE', 'quay.example/corp/*', false],
  ['WORKER_IMAGE', `https://${FULL}`, false],
  ['WORKER_IMAGE', `use ${FULL} here`, false],
  ['WORKER_IMAGES', `${FULL}, or another`, false],
  ['WORKERS', `a=${FULL},b=${FULL}`, false],
  ['IMAGE_PREFIX', 'quay.example/corp', true],
  ['IMAGE_PREFIX', 'registry:5000', false],
  ['WORKER_IMAGE', digestOf('a'), false],
  ['WORKER_IMAGE', 7, false],
  ['IMAGE_CACHE', 'cache.corp.example:6379', false],
  ['IMAGE_SERVICE_ADDR', 'images:8080', false],
  ['IMAGE_RATIO', '16:9', false],
  ['LOGO_IMAGE', 'corp.example/logo.png', false],
  ['TAINT', 'nvidia.com/gpu:NoSchedule', false],
])('whether the variable %s=%s holds an image is %s', (name, value, isImage) => {
  expect(inVariable(name, value)).toEqual(isImage ? [value] : []);
});

test('a flag holds an image after "=", in the next argument, or inside a script', () => {
  const args = ['--image=a:1', '-sidecar-image', 'b:1', `--worker=${FULL}`, '--listen=0.0.0.0:80', '--db', 'db:5432'];
  const command = ['sh', '-c', 'exec run \\\n  --proxy-image="c:1" --image=$(X) --other=d:1'];
  expect(imagesIn(inContainer({ args, command }))).toEqual(['a:1', 'b:1', FULL, 'c:1']);
});

test('a list or map whose name says "images" passes that on, and a split image is joined', () => {
  const spec = {
    extraImages: ['a:1'],
    images: { indexer: 'quay.example/b', repository: 'quay.example/corp' },
    image: { name: 'c:1', repository: 'quay.example/corp/app', tag: '1' },
  };
  expect(imagesIn(widget(spec))).toEqual(['a:1', 'quay.example/b', 'quay.example/corp/app:1', 'c:1']);
});

test('names of entries, labels and descriptions are never images', () => {
  const spec = { images: [{ name: FULL }], description: FULL, selector: { image: 'a:1' }, from: { name: FULL } };
  expect(findImages(widget(spec)).map(({ pointer }) => pointer)).toEqual(['/spec/from/name']);
});

test('what roles, bindings and CRDs call things is no image, but fields of those names elsewhere are searched', () => {
  const rules = [{ verbs: ['get'], resourceNames: [FULL] }];
  const fields = { rules, subjects: [{ group: FULL }], names: [FULL], subresources: [FULL], served: true };
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { annotations: { image: 'app:2' } } };
  const crd = (version) => ({ kind: 'CustomResourceDefinition', apiVersion: 'a/v1', spec: { versions: [version] } });
  expect(imagesIn({ ...rbac, kind: 'Role', rules })).toEqual(['app:2']);
  expect(imagesIn({ ...rbac, kind: 'RoleBinding', subjects: fields.subjects })).toEqual(['app:2']);
  expect(imagesIn(crd({ served: true, additionalPrinterColumns: [{ jsonPath: FULL }] }))).toEqual([]);
  expect(imagesIn(crd({ schema: { openAPIV3Schema: { default: { names: [FULL] } } } }))).toEqual([FULL]);
  expect(imagesIn(widget({ ...fields, serviceAccountName: 'main' }))).toEqual([FULL, FULL, FULL, FULL]);
});

test("of a CRD's schema only the defaults are searched", () => {
  const properties = {
    image: { default: 'a:1', example: FULL, enum: [FULL], description: FULL },
    description: { items: { properties: { sidecar: { default: { image: 'b:1' } } } } },
    port: { default: 'c:1' },
  };
  expect(imagesIn({ spec: { versions: [{ schema: { openAPIV3Schema: { properties } } }] } })).toEqual(['a:1', 'b:1']);
});

test('a place in JSON text has a "#" in its pointer, and one in YAML text has a line', () => {
  const object = configMap({ 'a/b.json': '[{"image": "a:1"}]', 'c.yaml': 'x: 1\n---\nimage: b:1\n' });
  expect(findImages(object)).toMatchObject([
    { image: 'a:1', path: ['data', 'a/b.json'], pointer: '/data/a~1b.json#/0/image' },
    { image: 'b:1', path: ['data', 'c.yaml'], pointer: '/data/c.yaml', textLine: 3 },
  ]);
});

test("a catalog entry's own image is exempt from the lock, and its inlined manifests are searched", () => {
  const data = Buffer.from(JSON.stringify(podWith('c'))).toString('base64');
  const entry = {
    schema: 'olm.bundle',
    image: 'a',
    relatedImages: [{ image: 'a' }, { image: 'b' }],
    properties: [{ type: 'olm.bundle.object', value: { data } }],
  };
  const found = findImages(entry).map(({ image, isExemptFromLock }) => `${image} ${Boolean(isExemptFromLock)}`);
  expect(found).toEqual(['a true', 'a true', 'b false', 'c false']);
});

test("a vendor's variables and sites hold any reference, in alm-examples too", () => {
  const images = {
    sites: [{ apiGroup: 'corp.example', kind: 'Widget', path: '/spec/runtime', digestOnly: true }],
    variable: (name: string) => (name.endsWith('_SHA') ? { digestOnly: true } : undefined),
  };
  const document = { 'alm-examples': JSON.stringify([widget({ runtime: 'a' })]), env: [{ name: 'B_SHA', value: 'b' }] };
  expect(findImages(document, { vendors: [{ images }] })).toMatchObject([
    { image: 'a', digestOnly: true },
    { image: 'b', digestOnly: true },
  ]);
});

test('malformed objects, odd keys and documents that are not maps are searched without a failure', () => {
  const odd = JSON.parse(
    `{"__proto__": {"image": "a:1"}, "constructor": "${FULL}", "containers": [null, 3, {"image": 4}]}`,
  );
  expect(imagesIn(odd, null, 'text', 7, { kind: 'Pod', apiVersion: 1 })).toEqual(['a:1', FULL]);
});
