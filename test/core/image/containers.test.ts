import { substituteContainerImages } from '../../../src/core/image/containers';

const podSpec = (image: string) => ({
  initContainers: [{ name: 'setup', image }],
  containers: [
    { name: 'main', image },
    { name: 'constructor', image: 'other:1' },
  ],
});
const IMAGES = { main: 'new:2', setup: 'new:2', absent: 'unused:1' };

test.each(['Deployment', 'DaemonSet', 'Pod'])('a %s changes only in the containers that are named', (kind) => {
  const make = (image: string) => ({
    apiVersion: kind === 'Pod' ? 'v1' : 'apps/v1',
    kind,
    metadata: {},
    spec: kind === 'Pod' ? podSpec(image) : { template: { spec: podSpec(image) } },
  });
  const object = make('old:1');
  expect(substituteContainerImages(object, IMAGES)).toEqual(['setup', 'main']);
  expect(object).toEqual(make('new:2'));
});

test("an empty image keeps the template's", () => {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: {}, spec: podSpec('old:1') };
  substituteContainerImages(pod, { main: '', setup: undefined });
  expect(pod.spec).toEqual(podSpec('old:1'));
});

describe('in a CSV', () => {
  const csv = (image: string) => ({
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: { annotations: { containerImage: image } },
    spec: {
      install: { spec: { deployments: [{ spec: { template: { spec: podSpec(image) } } }] } },
      relatedImages: [{ name: 'operator', image }],
    },
  });

  test('containerImage and relatedImages follow the container', () => {
    const object = csv('old:1');
    substituteContainerImages(object, IMAGES);
    expect(object).toEqual(csv('new:2'));
  });

  test('relatedImages lists both images while the old one is still in use', () => {
    const object = csv('old:1');
    substituteContainerImages(object, { main: 'new:2' });
    expect(object.spec.relatedImages).toEqual([
      { name: 'operator', image: 'old:1' },
      { name: 'main', image: 'new:2' },
    ]);
  });
});
