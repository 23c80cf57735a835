import * as fs from 'node:fs';
import * as path from 'node:path';
import { RULES_DOC, rulesDoc, SECTIONS } from '../../../scripts/rules-doc';
import { LABEL_KEY } from '../../../src/core/kube/names';
import { ROOT } from '../../support/files';

const ids = SECTIONS.flatMap(([, rules]) => rules.map(({ id }) => id));

test('docs/rules.md is what the rule list generates', () => {
  expect(fs.readFileSync(RULES_DOC, 'utf8')).toBe(rulesDoc());
});

test('every rule has an id of its own, in kebab case, that fits in the key of a waiver', () => {
  expect(ids).toEqual([...new Set(ids)]);
  expect(ids.filter((id) => !/^[a-z0-9]+(-[a-z0-9]+)*$/.test(id) || !LABEL_KEY.accepts(id))).toEqual([]);
});

test('every rule that a file in src/ defines is in a list', () => {
  const files = fs.readdirSync(path.join(ROOT, 'src/core'), { recursive: true, encoding: 'utf8' });
  const defined = files
    .filter((name) => /^(check\/|vendors\/([^/]+\/)?(rules|index|gpu-nodes)).*\.ts$/.test(name))
    .flatMap((name) => Object.values<any>(require(path.join(ROOT, 'src/core', name))).flat())
    .filter((value) => typeof value?.id === 'string' && typeof value.check === 'function');
  expect([...new Set(defined.map(({ id }) => id))].sort()).toEqual([...ids].sort());
});
