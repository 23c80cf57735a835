import { Construct } from 'constructs';
import { propError } from '../../../core/util/errors';
import { cloudRootsIn } from '../../../core/vendors/cloud-controller/cloud-roots';
import { MountedFiles } from '../../../core/vendors/cloud-controller/objects';
import { Platform } from '../../../core/vendors/cloud-controller/platform';
import { warn } from '../../props/diagnostics';
import { CloudControllerManagerProps } from './props';

/** The text of each file that the pods mount. One that is not given is written blank, with a warning if that will not do. */
export function mountedFiles(scope: Construct, props: CloudControllerManagerProps, platform: Platform): MountedFiles {
  const warnOf = (prop: string, fix: string): void =>
    warn(scope, propError(scope.node.path, prop, undefined, fix).message);
  const blank = `A blank one is written, which does not tell the provider of ${props.platform} where the cluster is.`;
  if (props.cloudConfig === undefined && !platform.runsUnconfigured) {
    warnOf('cloudConfig', `${blank} Give the text of its cloud.conf.`);
  }
  if (props.azureStackEndpoints === undefined && platform.needsEndpoints) {
    warnOf('azureStackEndpoints', `${blank} Give the text of the stack's endpoints file.`);
  }
  return {
    cloudConfig: props.cloudConfig ?? platform.blankCloudConfig ?? '',
    endpoints: platform.needsEndpoints ? (props.azureStackEndpoints ?? '{}\n') : undefined,
    trustedCaBundle: props.trustedCaBundle ?? cloudRoots((fix) => warnOf('trustedCaBundle', fix)),
  };
}

/** The ConfigMap is mounted over the image's own bundle, so with an empty one no cloud's API could be verified. */
function cloudRoots(warnOf: (fix: string) => void): string {
  const { rootCertificates } = require('node:tls') as typeof import('node:tls');
  const { bundle, missing } = cloudRootsIn(rootCertificates);
  if (missing.length > 0) {
    warnOf(
      `The default is written without ${missing.join(', ')}, which this Node.js lacks. Give a bundle of your own.`,
    );
  }
  return bundle;
}
