import { configMap, underPolicy } from '../../support/images';
import { captureWarnings } from '../../support/synth';

captureWarnings();

const MIRRORS = { 'quay.example': 'mirror.example/q' };
const mirrored = (text: string, target = 'mirror.example/q') =>
  underPolicy({ mirrors: { 'quay.example': target }, allowUnusedRules: true }, configMap({ text }))[0].data.text;

// "@" marks an image that moves, and "%" the same text where it must stay.
test.each([
  ['comments, quotes and spacing', '# %\nimage:   @  # %\nother: \'@\'\nlist: ["@", @]\n'],
  ['CRLF and several documents', 'a: @\r\n---\r\nb: @\r\n'],
  ['a BOM and characters outside ASCII', '\ufeffnote: "é😀"\nimage: @\n'],
  ['JSON', '{\n\t"image" : "@", "n": 1.50, "big": 12345678901234567890,\n\t"description": "%"}'],
  ['a single line', 'image: @'],
  ['a lone reference with a line break', '@\n'],
  ['anchors and aliases', 'a: &image @\nb: *image\nc: &map {image: @}\nd: *map\n'],
  ['repeated keys', 'image: @\nimage: @\n'],
  ['flags', 'args:\n- --image=@\n- "--help=see %"\n'],
  ['YAML in a block scalar', 'inner: |\n  # %\n  image: @\n  also: @\nafter: @\n'],
  ['JSON in a quoted scalar', 'a: 1\ninner: "{\\"description\\": \\"%\\", \\"image\\": \\"@\\"}"\n'],
  ['a Go template', 'name: {{ .Name }}\n{{- if .A }}\nimage: @\n{{- else }}\nimage: @\n{{- end }}\nx: %-{{ .V }}\n'],
  ['a broken document beside a good one', 'a: [%\n---\nimage: @\n'],
  ['prose', 'Pull this image: %\nThen run it.\n'],
  ['a shell script', '#!/bin/sh\ndocker pull %\n'],
])('with %s, only the images change', (_, template) => {
  const fill = (image: string) => template.replaceAll('%', 'quay.example/app:1').replaceAll('@', image);
  expect(mirrored(fill('quay.example/app:1'))).toBe(fill('mirror.example/q/app:1'));
});

test('a reference that is spelt with escapes is rewritten', () => {
  expect(mirrored('{"image": "quay.example\\/app:1", "url": "a\\/b"}')).toBe(
    '{"image": "mirror.example/q/app:1", "url": "a\\/b"}',
  );
});

test('a reference that would not read as text is quoted', () => {
  expect(mirrored('image: quay.example/app:1\n', '[::1]:5000')).toBe('image: "[::1]:5000/app:1"\n');
  const nested = (image: string) => JSON.stringify({ inner: `image: ${image}\n` });
  expect(mirrored(nested('quay.example/app:1'), '[::1]:5000')).toBe(nested('"[::1]:5000/app:1"'));
});

test('aliases that would expand without bound are not expanded', () => {
  const levels = Array.from({ length: 40 }, (_, index) => `l${index + 1}: &l${index + 1} [*l${index}, *l${index}]`);
  const text = ['l0: &l0 [quay.example/app:1]', ...levels].join('\n');
  expect(underPolicy({ mirrors: MIRRORS }, configMap({ text }))[0].data.text).toBe(
    text.replace('quay.example', 'mirror.example/q'),
  );
});
