import fc from 'fast-check';
import { formatReference, normalizeReference, parseReference, referenceFault } from '../../../src/core/image/reference';
import { digestOf } from '../../support/images';

const DIGEST = digestOf('a');
const SEEDED = { seed: 3, numRuns: 2000 };

test.each([
  ['nginx', 'docker.io/library/nginx'],
  ['library/nginx:1', 'docker.io/library/nginx:1'],
  ['docker.io/nginx', 'docker.io/library/nginx'],
  ['index.docker.io/corp/app:1', 'docker.io/corp/app:1'],
  ['localhost/app', 'localhost/app'],
  ['localhost:5000', 'docker.io/library/localhost:5000'],
  ['depot:8443/a/b:v1', 'depot:8443/a/b:v1'],
  ['[::1]:5000/app:1', '[::1]:5000/app:1'],
  ['Quay.IO/corp/app:V1', 'quay.io/corp/app:V1'],
  ['Depot/app', 'Depot/app'],
  ['a__b/c---d.e_f', 'docker.io/a__b/c---d.e_f'],
  [`app:1@${DIGEST}`, `docker.io/library/app:1@${DIGEST}`],
])('%s is %s in full', (text, full) => {
  expect(normalizeReference(parseReference(text)!)).toBe(full);
});

test.each([
  ['', /Give an image reference/],
  [7, /Give an image reference/],
  ['https://quay.io/app', /scheme/],
  ['quay.io/App', /lower-case/],
  ['quay.io/', /lower-case/],
  ['a//b', /lower-case/],
  ['a___b', /lower-case/],
  ['quay.io/*', /lower-case/],
  ['$(IMAGE)', /lower-case/],
  ['app\n', /lower-case/],
  ['app:', /tag/],
  ['app:-1', /tag/],
  [`app:${'1'.repeat(129)}`, /tag/],
  ['app@sha256:abc', /64 lower-case hex/],
  ['quay.io:port/app', /registry/],
  [`quay.io/${'a'.repeat(256)}`, /at most 255/],
  [DIGEST.slice(7), /image ID/],
])('%j is refused, with the fix', (text, fix) => {
  expect(parseReference(text)).toBeUndefined();
  expect(referenceFault(text)).toMatch(fix);
});

test('parsing gives back the parts that a reference was made of, and printing gives back its text', () => {
  const segment = fc.stringMatching(/^[a-z0-9]{1,5}((_|__|-{1,3})[a-z0-9]{1,5}){0,2}$/);
  const parts = fc.record({
    host: fc.constantFrom('', 'localhost/', 'localhost:5000/', 'a-b.example/', '10.0.0.1:443/', '[fd00::1]:80/'),
    path: fc.array(segment, { minLength: 1, maxLength: 4 }).map((segments) => segments.join('/')),
    tag: fc.option(fc.stringMatching(/^\w[\w.-]{0,20}$/), { nil: undefined }),
    digest: fc.option(fc.string().map(digestOf), { nil: undefined }),
  });
  const property = fc.property(parts, ({ host, path, tag, digest }) => {
    const text = `${host}${path}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
    const reference = parseReference(text)!;
    expect(reference).toMatchObject({ name: host + path, registry: host.slice(0, -1) || 'docker.io', tag, digest });
    expect(formatReference(reference)).toBe(text);
  });
  fc.assert(property, SEEDED);
});

test('any text is either refused with a reason, or prints back the same and has one normal form', () => {
  const piece = fc.constantFrom(...'ab0Z./:@-_[] \n', 'docker.io/', 'localhost', 'library/', `@${DIGEST}`, 'app');
  const property = fc.property(fc.oneof(fc.string({ unit: piece }), fc.string({ unit: 'binary' })), (text) => {
    const reference = parseReference(text);
    expect(referenceFault(text) === undefined).toBe(reference !== undefined);
    if (!reference) return;
    expect(formatReference(reference)).toBe(text);
    const full = normalizeReference(reference);
    expect(normalizeReference(parseReference(full)!)).toBe(full);
  });
  fc.assert(property, { ...SEEDED, numRuns: 5000 });
});

test('text that would make a careless pattern backtrack is refused', () => {
  for (const unit of ['a', 'a-', 'a.', 'a/', 'a_', '-']) {
    expect(parseReference(`${unit.repeat(500)}!`)).toBeUndefined();
    expect(parseReference(`${unit.repeat(500)}!.io/app`)).toBeUndefined();
  }
});
