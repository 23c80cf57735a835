import { createHash, X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { cloudRootsIn } from '../../../../src/core/vendors/cloud-controller/cloud-roots';

const { bundle, missing } = cloudRootsIn(rootCertificates);
const entries = bundle.split(/^# /m).slice(1);

test('each root is the authority that its comment names', () => {
  expect([entries.length, missing]).toEqual([17, []]);
  for (const entry of entries) {
    const { subject, ca } = new X509Certificate(entry);
    expect([subject, ca]).toEqual([expect.stringContaining(`=${entry.split('\n')[0]}`), true]);
  }
});

test('the bundle has the same bytes under every Node.js', () => {
  expect(createHash('sha256').update(bundle).digest('hex')).toBe(
    'd64bb0d3cdc77b9a08f9193ed63ab5aff48b7fb9da45e6ba72dbc64b0fc22c13',
  );
  const rewrapped = entries.map((entry) => new X509Certificate(entry).toString().replaceAll('\n', '\r\n'));
  expect(cloudRootsIn(rewrapped.reverse()).bundle).toBe(bundle);
});

test('a root that is not available is left out and named', () => {
  const others = rootCertificates.filter((pem) => !new X509Certificate(pem).subject.includes('Amazon Root CA 1'));
  expect(cloudRootsIn(others)).toEqual({ bundle: `# ${entries.slice(1).join('# ')}`, missing: ['Amazon Root CA 1'] });
});
