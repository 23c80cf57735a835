import { Sourced } from '../../kube/object';
import { catalogDocuments, CatalogMember } from '../../olm/catalog/documents';
import { Json } from '../../util/json';
import { Finding, runRules } from '../finding';
import { bundleChannel, bundleImage, bundleVersion, properties, relatedImage } from './bundles';
import { channelEntries, channelHead, downgrade, replacesChain, skips } from './channels';
import { fieldType } from './fields';
import { defaultChannel, deprecations, documentName, documentSchema, packageDocument } from './packages';
import { CatalogRule } from './rule';
import { expandTemplate, isBasicTemplate } from './template';

/** Each has the severity that `check` gives it. */
export const CATALOG_RULES: CatalogRule[] = [
  documentSchema,
  packageDocument,
  documentName,
  fieldType,
  defaultChannel,
  channelEntries,
  channelHead,
  replacesChain,
  skips,
  downgrade,
  bundleChannel,
  bundleVersion,
  bundleImage,
  relatedImage,
  properties,
  deprecations,
];

/** The findings in a catalog, or in opm's basic template of one. */
export function checkCatalog(documents: readonly Sourced<Json>[]): Finding[] {
  if (documents.length !== 1 || !isBasicTemplate(documents[0])) return runRules(CATALOG_RULES, documents);
  const { described, images } = expandTemplate(documents[0]);
  const ofImages = images.flatMap((at) => runRules([bundleImage], [at]));
  const ofGraph = CATALOG_RULES.filter((rule) => rule !== bundleImage && rule !== bundleVersion);
  return [...runRules(ofGraph, described), ...ofImages];
}

const INHERITED = 'The bundle was imported so, and opm will not serve the catalog until this is mended.';

/**
 * The findings as `write` weighs them. A fault that an import has also in a catalog by itself is only a warning; one
 * between bundles, such as a second head, is the catalog's own.
 *
 * @param imports each imported bundle as it was read
 */
export function findingsForWrite(documents: readonly Sourced<Json>[], imports: readonly CatalogMember[]): Finding[] {
  const findings = runRules(CATALOG_RULES, documents);
  if (findings.every(({ severity }) => severity === 'warning')) return findings;
  const inherited = new Set(imports.flatMap(findingsAlone).map(keyOf));
  return findings.map((finding) =>
    finding.severity === 'error' && inherited.has(keyOf(finding))
      ? { ...finding, severity: 'warning', message: `${finding.message} ${INHERITED}` }
      : finding,
  );
}

function findingsAlone(member: CatalogMember): Finding[] {
  const documents = catalogDocuments([member], { deprecations: [] }).map((object) => ({ object, origin: {} }));
  return runRules(CATALOG_RULES, documents);
}

/** The same for a fault wherever its entry comes to stand, and whatever a new version calls the bundle. */
function keyOf({ ruleId, at: { object }, value, message }: Finding): string {
  return JSON.stringify([ruleId, object.package ?? object.name, value, message]);
}
