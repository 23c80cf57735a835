import { supportedModesOf } from '../../csv/model';
import { Problem } from '../rule';
import { BundleRule, csvEntries } from './rule';

export const conversionWebhook: BundleRule = {
  id: 'bundle-conversion-webhook',
  severity: 'error',
  summary: 'A CSV converts a CRD that it does not own, or has a conversion webhook and a mode besides AllNamespaces.',
  *check({ csv }): Iterable<Problem> {
    const owned = csvEntries(csv, 'customresourcedefinitions', 'owned').map(({ entry }) => entry.name);
    const otherModes = supportedModesOf(csv.object).filter((mode) => mode !== 'AllNamespaces');
    for (const { entry, path } of csvEntries(csv, 'webhookdefinitions')) {
      const crds: unknown[] = Array.isArray(entry.conversionCRDs) ? entry.conversionCRDs : [];
      if (crds.length > 0 && otherModes.length > 0) {
        const message = `OLM converts CRDs only for AllNamespaces alone, and the CSV supports ${otherModes.join(', ')}.`;
        const fix = 'Make AllNamespaces the only one of its installModes.';
        yield { at: csv, path: [...path, 'conversionCRDs'], value: crds, message, fix };
      }
      for (const [index, value] of crds.entries()) {
        if (owned.includes(value)) continue;
        const message = 'The CSV does not own this CRD, so OLM does not let it convert it.';
        yield { at: csv, path: [...path, 'conversionCRDs', index], value, message, fix: 'Own it, or remove it here.' };
      }
    }
  },
};
