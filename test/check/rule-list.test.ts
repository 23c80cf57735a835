import * as fs from 'node:fs';
import * as path from 'node:path';
import { RULES_DOC, rulesDoc, SECTIONS } from '../../scripts/rules-doc';
import { CLUSTER_RULES } from '../../src/check/rules';
import { LABEL_KEY } from '../../src/manifest/names';
import { ROOT } from '../support/files';

const ids = SECTIONS.flatMap(([, rules]) => rules.map(({ id }) => id));

test('docs/rules.md is what the rule list generates', () => {
  expect(fs.readFileSync(RULES_DOC, 'utf8')).toBe(rulesDoc());
});

test('every rule has an id of its own, in kebab case, that fits in the key of a waiver', () => {
  expect(ids).toEqual([...new Set(ids)]);
  expect(ids.filter((id) => !/^[a-z0-9]+(-[a-z0-9]+)*$/.test(id) || !LABEL_KEY.accepts(id))).toEqual([]);
});

test('every file in src/check/rules is in the list, under its own name', () => {
  const files = fs.readdirSync(path.join(ROOT, 'src/check/rules')).filter((name) => name !== 'index.ts');
  expect(CLUSTER_RULES.map(({ id }) => `${id}.ts`).sort()).toEqual(files.sort());
});
