import { propError } from '../util/errors';
import { isVersion, VERSION_FIX } from './version-range';

interface ReleaseProps {
  readonly version?: unknown;
  readonly basedOn?: unknown;
}

/**
 * The known release that a construct's `version` and `basedOn` stand for.
 * `basedOn` holds for a known version too, so that a longer table breaks no app.
 */
export function knownVersionFor<Known extends string>(
  where: string,
  { version, basedOn }: ReleaseProps,
  known: readonly Known[],
  versionProp = 'version',
): Known {
  const listed = `The known releases are ${known.join(', ')}.`;
  if (!isVersion(version)) {
    throw propError(where, versionProp, version, version == null ? listed : `${VERSION_FIX} ${listed}`);
  }
  const found = known.find((candidate) => candidate === (basedOn ?? version));
  if (found) return found;
  if (basedOn != null) throw propError(where, 'basedOn', basedOn, listed);
  throw propError(
    where,
    versionProp,
    version,
    `${listed} To use another, set basedOn to the one that it is most like.`,
  );
}
