import { cli } from './support/cli';
import { synthExample } from './support/examples';

test('every image of the air-gap example is pinned, and at the mirror', async () => {
  const { dist, stderr } = await synthExample('air-gap');
  const images = (await cli('images', '--quiet', dist)).stdout.trim().split('\n');
  expect(stderr).toBe('');
  expect(images.map((image) => /^registry\.corp\.example\/(.*)@sha256:/.exec(image)?.[1])).toEqual([
    'depot/vendor/backup:3.1.0',
    'depot/vendor/snapshotter:3.1.0',
    'depot/vendor/uploader:3.1.1',
    'quay/corp/indexer:7.2',
    'quay/corp/search-operator:2.1.0',
  ]);
}, 120_000);
