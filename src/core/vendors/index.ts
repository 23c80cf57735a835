import { amd } from './amd';
import { cloudController } from './cloud-controller';
import { codeFlare } from './codeflare';
import { intel } from './intel';
import { namespaceScope } from './namespace-scope';
import { nvidia } from './nvidia';
import { Vendor } from './vendor';

/** Its injector puts the proxy's image in place of the marker. */
const istio: Vendor = { name: 'Istio', images: { markers: ['auto'] } };

export const VENDORS: readonly Vendor[] = [intel, namespaceScope, codeFlare, cloudController, nvidia, amd, istio];

export const VENDORS_CLUSTER_SCOPED_KINDS: readonly string[] = VENDORS.flatMap((v) => v.clusterScopedKinds ?? []);
