import { checkCluster } from '../../src/core/check/cluster';
import { formatFinding } from '../../src/core/check/finding';
import { formatPointer } from '../../src/core/util/json';
import { VENDORS } from '../../src/core/vendors';

const ALWAYS_CONCERNED = VENDORS.map((vendor) => ({ ...vendor, concerns: undefined }));

/** What the rules of a cluster find in plain objects. Each object's place is `objects.yaml:<its position from 1>`. */
export function findingsIn(objects: any[], known: Parameters<typeof checkCluster>[2] = {}) {
  const entries = objects.map((object, index) => ({ object, origin: { file: 'objects.yaml', line: index + 1 } }));
  const findings = checkCluster(entries, VENDORS, known);
  // Holds each vendor's `concerns` to its word, on the input of every test of a rule.
  expect(checkCluster(entries, ALWAYS_CONCERNED, known)).toEqual(findings);
  return findings.map((finding) => ({
    ruleId: finding.ruleId,
    severity: finding.severity,
    name: finding.at.object.metadata.name,
    path: formatPointer(finding.path ?? []),
    text: formatFinding(finding),
  }));
}
