// Azure's cloud controller manager with a patched controller image, and its bootstrap Pod as a file for the kubelet.
import { App, Chart } from 'cdk8s';
import { CloudControllerManager, CloudPlatform, NodeTarget, TlsProfile } from 'cdk8s-operator-kit';

const shared = { platform: CloudPlatform.AZURE, imagesFile: 'images.json' };

const app = new App();
new CloudControllerManager(new Chart(app, 'cloud-controller'), 'azure', {
  ...shared,
  images: { controller: 'registry.example.com/platform/azure-cloud-controller-manager:4.23-fix1' },
  infrastructureName: 'prod-x7k2p',
  cloudConfig: JSON.stringify({ cloud: 'AzurePublicCloud', location: 'westeurope', resourceGroup: 'prod-x7k2p-rg' }),
  nodeSelector: { 'node-role.kubernetes.io/control-plane': '' },
  nodes: new NodeTarget({ taints: ['node-role.kubernetes.io/control-plane:NoSchedule'] }),
  tlsProfile: TlsProfile.MODERN,
});
app.synth();

// A static Pod is not applied: it goes into the kubelet's manifest folder. So it has an app and a folder of its own.
const staticPods = new App({ outdir: 'out/static-pods' });
new CloudControllerManager(new Chart(staticPods, 'cloud-controller-manager'), 'azure', { ...shared, bootstrap: true });
staticPods.synth();
