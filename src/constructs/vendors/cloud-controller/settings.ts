import { propError } from '../../../core/util/errors';
import { getOwn, JsonObject } from '../../../core/util/json';
import { readImagesFile } from '../../../core/vendors/cloud-controller/images-file';
import { variables } from '../../../core/vendors/cloud-controller/parts';
import { ImageRole, Platform, Settings } from '../../../core/vendors/cloud-controller/platform';
import { TLS_PROFILES, tlsFlags } from '../../../core/vendors/cloud-controller/tls';
import * as read from '../../props/read';
import { CloudControllerManagerProps as Props, CloudControllerProxy, CloudPlatform, TlsProfile } from './props';

const fileText = read.satisfying((value) => typeof value === 'string', "Give the file's text, as a string.");

/** The form of each prop, whether or not the platform needs it. */
export const readProps = read.struct(
  {
    platform: read.oneOf(Object.values(CloudPlatform)),
    images: read.struct({ controller: read.text, nodeManager: read.text, operator: read.text }),
    imagesFile: read.word,
    cloudConfig: fileText,
    azureStackEndpoints: fileText,
    bootstrap: read.flag,
    singleReplica: read.flag,
    proxy: read.struct({ httpProxy: read.text, httpsProxy: read.text, noProxy: read.listOf(read.word) }),
    trustedCaBundle: read.matching(/-----BEGIN CERTIFICATE-----/, 'Give the text of a PEM file, not its path.'),
    tlsProfile: read.oneOf(Object.values(TlsProfile)),
    nodes: read.nodes,
    nodeSelector: read.labels,
    imagePullSecrets: read.listOf(read.objectName),
    createNamespace: read.flag,
    namespace: read.dnsLabel,
    infrastructureName: read.text,
    tlsCipherSuites: read.listOf(
      read.matching(/^TLS_\w+$/, 'Use an IANA name, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256.'),
      1,
    ),
    featureGates: read.mapOf(read.matching(/^\w+$/, 'Give the name of a gate, in letters and digits.'), read.flag),
  },
  ['platform'],
);

export function settingsOf(where: string, props: Props, platform: Platform, namespace: string): Settings {
  if (platform.needsInfrastructureName && !props.bootstrap && !props.infrastructureName) {
    throw propError(
      where,
      'infrastructureName',
      props.infrastructureName,
      `${props.platform} names cloud resources after it. Give the cluster's name.`,
    );
  }
  return {
    namespace,
    images: imagesOf(where, props, platform),
    infrastructureName: props.infrastructureName,
    singleReplica: props.singleReplica ?? false,
    proxyEnv: proxyEnvOf(props.proxy ?? {}),
    tlsFlags: tlsFlagsOf(where, props),
    featureGates: props.featureGates ?? {},
    nodeSelector: props.nodeSelector,
    imagePullSecrets: props.imagePullSecrets ?? [],
  };
}

function imagesOf(where: string, props: Props, platform: Platform): Settings['images'] {
  const { imagesFile } = props;
  const listed = imagesFile === undefined ? {} : read.leadErrors(where, () => readImagesFile(imagesFile));
  const roles = props.bootstrap ? ['controller' as const] : (Object.keys(platform.imageKeys) as ImageRole[]);
  const imageFor = (role: ImageRole): string => {
    const key = platform.imageKeys[role]!;
    const given = props.images?.[role];
    const image = given || getOwn(listed, key);
    if (!image) {
      const otherwise = imagesFile === undefined ? `give an imagesFile that has ${key}` : `add ${key} to ${imagesFile}`;
      throw propError(where, `images.${role}`, given, `${props.platform} needs it. Set it, or ${otherwise}.`);
    }
    return read.image(where, given ? `images.${role}` : `${key} in ${imagesFile}`, image);
  };
  return Object.fromEntries(roles.map((role) => [role, imageFor(role)]));
}

function proxyEnvOf(proxy: CloudControllerProxy): JsonObject[] {
  return variables({
    HTTP_PROXY: proxy.httpProxy,
    HTTPS_PROXY: proxy.httpsProxy,
    NO_PROXY: proxy.noProxy?.join(','),
  });
}

function tlsFlagsOf(where: string, { tlsProfile, tlsCipherSuites }: Props): string[] {
  const profile = TLS_PROFILES[tlsProfile ?? TlsProfile.INTERMEDIATE];
  if (!tlsCipherSuites) return tlsFlags(profile);
  if (tlsProfile === TlsProfile.MODERN) {
    throw propError(
      where,
      'tlsCipherSuites',
      tlsCipherSuites,
      'The suites of TLS 1.3 cannot be chosen. Remove it, or use another tlsProfile.',
    );
  }
  return tlsFlags({ ...profile, cipherSuites: tlsCipherSuites });
}
