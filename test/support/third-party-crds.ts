import { readObjects } from '../../src/core/yaml/read';
import { reference } from './files';

const SOURCES = [
  'bundles/cert-manager/manifests/cert-manager.io_certificates.yaml',
  'bundles/cert-manager/manifests/cert-manager.io_issuers.yaml',
  'bundles/cert-manager/manifests/cert-manager.io_clusterissuers.yaml',
  'bundles/node-feature-discovery-operator/manifests/nfd.k8s-sigs.io_nodefeaturerules.yaml',
  'codeflare/v0.2.3/bundle/manifests/codeflare.codeflare.dev_mcads.yaml',
  'codeflare/v0.2.3/bundle/manifests/codeflare.codeflare.dev_instascales.yaml',
  'olm/olm-crds',
];

/** The CRDs that a cluster has from elsewhere: cert-manager, Node Feature Discovery, OLM and CodeFlare's catalog. */
export function thirdPartyCrds(): any[] {
  return SOURCES.flatMap((source) => readObjects(reference(source))).map(({ object }) => object);
}

/** Those of `thirdPartyCrds` that the objects use and do not bring themselves. */
export function thirdPartyCrdsFor(objects: any[]): any[] {
  const used = new Set(objects.map(({ apiVersion, kind }) => `${kind}.${apiVersion.split('/')[0]}`));
  const brought = new Set(objects.map(({ metadata }) => metadata.name));
  return thirdPartyCrds().filter(
    ({ metadata, spec }) => used.has(`${spec.names.kind}.${spec.group}`) && !brought.has(metadata.name),
  );
}
