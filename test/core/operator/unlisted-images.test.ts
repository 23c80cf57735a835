import * as path from 'node:path';
import { Bundle } from '../../../src/constructs/olm/bundle';
import { OperatorDefinition } from '../../../src/constructs/operator';
import { cli } from '../../support/cli';
import { readTree, reference, tempFolder } from '../../support/files';
import { uncheckedApp } from '../../support/images';
import { captureWarnings } from '../../support/synth';

captureWarnings();

const REPORTS = require(reference('reports', 'commands.json'));
const { files } = REPORTS.find(({ id }: any) => id === 'operand-missing-from-related-images');

function bundleWithSample() {
  const csv = files['bundle/manifests/csv.yaml'].replace(
    '"sample"}',
    '"sample"},"spec":{"repository":"depot.example/orchard/press","tag":"2"}',
  );
  return path.join(tempFolder({ ...files, 'bundle/manifests/csv.yaml': csv }), 'bundle');
}

test('check warns of an operand that relatedImages lacks, and not of a sample', async () => {
  const { code, stdout } = await cli('check', bundleWithSample());
  expect(code).toBe(0);
  expect(stdout).toMatch(/names depot\.example\/orchard\/crate-labeller@\S+ and relatedImages lacks it/);
  expect(stdout).not.toContain('orchard/press');
});

test('completeRelatedImages adds both, and the rule is then content', async () => {
  const definition = OperatorDefinition.fromBundle(bundleWithSample());
  const folder = path.join(tempFolder(), 'bundle');
  new Bundle(uncheckedApp(), 'bundle', { definition, completeRelatedImages: true }).write(folder);
  const text = Object.values(readTree(folder)).join('\n');
  expect(text).toMatch(/image: depot\.example\/orchard\/crate-labeller@/);
  expect(text).toMatch(/image: "?depot\.example\/orchard\/press:2/);
  expect((await cli('check', folder)).stdout).not.toContain('relatedImages');
});
