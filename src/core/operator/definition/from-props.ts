import { OLM_API_VERSION } from '../../kube/olm';
import { CsvDeployment } from '../csv';
import { INSTALL_MODES, OperatorModel, watchVariable } from '../model';
import { applyChanges, NAME_LABEL } from './apply-changes';
import { Changes } from './changes';

export function modelFromProps(where: string, props: Changes & { name: string; version: string }): OperatorModel {
  const { name, version, containerName = 'manager' } = props;
  const deployment = defaultDeployment(name, containerName);
  // OLM runs a conversion webhook only for an operator that supports nothing but all namespaces.
  const converts = props.webhooks?.some(({ type }) => type === 'ConversionWebhook');
  const installModes = props.installModes ?? (converts ? ['AllNamespaces'] : [...INSTALL_MODES]);
  const blank = blankModel(name, version, [deployment]);
  return applyChanges(
    where,
    { ...blank, main: { deployment: name, container: containerName } },
    { ...props, installModes },
  );
}

export function blankModel(name: string, version: string, deployments: CsvDeployment[]): OperatorModel {
  const csv = {
    apiVersion: OLM_API_VERSION,
    kind: 'ClusterServiceVersion',
    metadata: { name: `${name}.v${version}` },
    spec: { displayName: name, version, install: { strategy: 'deployment', spec: { deployments } } },
  };
  return { name, csv, origin: {}, objects: [], operandEnv: {}, warnings: [] };
}

/** Passes the `restricted` Pod Security level. It names no user id, so that OpenShift can assign one. */
function defaultDeployment(name: string, containerName: string): CsvDeployment {
  const container = {
    name: containerName,
    env: [watchVariable()],
    resources: { requests: { cpu: '10m', memory: '64Mi' } },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const podSpec = {
    serviceAccountName: name,
    automountServiceAccountToken: true,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container],
  };
  const labels = { [NAME_LABEL]: name };
  const template = { metadata: { labels }, spec: podSpec };
  return { name, label: labels, spec: { replicas: 1, selector: { matchLabels: labels }, template } };
}
