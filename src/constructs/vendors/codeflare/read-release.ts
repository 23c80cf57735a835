import { parseReference } from '../../../core/image/reference';
import { knownVersionFor } from '../../../core/operator/based-on';
import { propError } from '../../../core/util/errors';
import {
  findRelease,
  isPlaceholder,
  LAST_WITH_RESOURCES,
  Release,
  RELEASES,
} from '../../../core/vendors/codeflare/releases';
import { OperatorDefinition } from '../../operator/operator-definition';
import { CodeFlareOperatorProps as Props } from './operator-props';

const PLACEHOLDER = "That is upstream's placeholder, which its Makefile replaces with a version.";

/** The one version that all names and defaults come from, and the known release that it counts as. */
export function readRelease(where: string, props: Props, bundle?: OperatorDefinition): [string, Release] {
  const version = props.version ?? bundle?.version;
  const prop = props.version === undefined && bundle ? `the version of the bundle ${props.bundle}` : 'version';
  const refuse = (fix: string): Error => propError(where, prop, version, fix);

  if (isPlaceholder(version)) throw refuse(`${PLACEHOLDER} Use a release, such as ${LAST_WITH_RESOURCES}.`);
  if (isPlaceholder(parseReference(props.image)?.tag)) {
    throw propError(where, 'image', props.image, `${PLACEHOLDER} Use a real tag.`);
  }
  if (bundle && version !== bundle.version) {
    throw refuse(
      `The bundle in ${props.bundle} is ${bundle.version}. Give the bundle of ${version}, or leave version out.`,
    );
  }
  const known = RELEASES.map((release) => release.version);
  return [version!, findRelease(knownVersionFor(where, { version, basedOn: props.basedOn }, known, prop))!];
}
