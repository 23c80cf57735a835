import { bundleChannel } from './bundle-channel';
import { bundleImage } from './bundle-image';
import { bundleVersion } from './bundle-version';
import { channelEntries } from './channel-entries';
import { channelHead } from './channel-head';
import { defaultChannel } from './default-channel';
import { deprecations } from './deprecations';
import { downgrade } from './downgrade';
import { documentName } from './name';
import { packageDocument } from './package';
import { properties } from './properties';
import { relatedImage } from './related-image';
import { replacesChain } from './replaces-chain';
import { CatalogRule } from './rule';
import { schema } from './schema';
import { skips } from './skips';

/** Each has the severity that `check` gives it. */
export const CATALOG_RULES: CatalogRule[] = [
  schema,
  packageDocument,
  documentName,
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
