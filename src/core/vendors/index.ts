import { CRD_KIND, kindDefinedBy } from '../kube/scope';
import { amd } from './amd';
import { cloudController } from './cloud-controller';
import { codeFlare } from './codeflare';
import { intel } from './intel';
import { namespaceScope } from './namespace-scope';
import { nvidia } from './nvidia';
import { runsOnNodes } from './runs-on-nodes';
import { Vendor } from './vendor';

/** Its injector puts the proxy's image in place of the marker. */
const istio: Vendor = { name: 'Istio', images: { markers: ['auto'] } };

/** Many charts embed it. */
const featureDiscovery: Vendor = {
  name: 'Node Feature Discovery',
  concerns: (objects) => runsOnNodes(objects, /node-feature-discovery/),
  get rules() {
    return [(require('./gpu-nodes') as typeof import('./gpu-nodes')).nfdTwice];
  },
};

const MODELLED = [intel, namespaceScope, codeFlare, cloudController, nvidia, amd, featureDiscovery, istio];

const anyOther: Vendor = {
  name: 'Any other operator',
  images: {
    hiddenIn: (objects) =>
      objects.ofKind(CRD_KIND).some(({ object }) => objects.ofKind(kindDefinedBy(object)).length > 0)
        ? (require('./unnamed-operands') as typeof import('./unnamed-operands')).unnamedOperandsIn(objects, MODELLED)
        : [],
  },
};

export const VENDORS: readonly Vendor[] = [...MODELLED, anyOther];

export const VENDORS_CLUSTER_SCOPED_KINDS: readonly string[] = VENDORS.flatMap((v) => v.clusterScopedKinds ?? []);
