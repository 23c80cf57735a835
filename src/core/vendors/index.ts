import { cloudController } from './cloud-controller';
import { codeFlare } from './codeflare';
import { intel } from './intel';
import { namespaceScope } from './namespace-scope';
import { Vendor } from './vendor';

export const VENDORS: readonly Vendor[] = [intel, namespaceScope, codeFlare, cloudController];

export const VENDORS_CLUSTER_SCOPED_KINDS: readonly string[] = VENDORS.flatMap((v) => v.clusterScopedKinds ?? []);
