import { NameFormat } from '../../kube/names';
import { Json, JsonPath } from '../../util/json';
import { scalarOnly } from '../schema/fault';

export interface CrdFault {
  readonly path: JsonPath;
  readonly value?: Json;
  readonly message: string;
  readonly fix: string;
}

/** Gathers the faults of one CRD. */
export class CrdFaults {
  public readonly all: CrdFault[] = [];

  /** @param minor the minor version of Kubernetes that the CRD is for, if that is known */
  constructor(public readonly minor?: number) {}

  public add(path: JsonPath, value: Json, message: string, fix: string): void {
    this.all.push({ path, value: scalarOnly(value ?? undefined), message, fix });
  }

  public missing(path: JsonPath, fix: string): void {
    this.add(path, undefined, 'It is missing.', fix);
  }

  /** Whether a required name is good. */
  public name(path: JsonPath, value: Json, { accepts, fix }: NameFormat): boolean {
    if (!value) this.missing(path, fix);
    else if (!accepts(value)) this.add(path, value, 'It is not a valid name.', fix);
    else return true;
    return false;
  }

  public oneOf(path: JsonPath, value: Json, choices: readonly string[]): void {
    if (choices.includes(value)) return;
    this.add(
      path,
      value,
      value ? 'The server does not know it.' : 'It is missing.',
      `Use one of ${choices.join(', ')}.`,
    );
  }

  /** Whether the server has something that came with a minor version. */
  public hasSince(minor: number): boolean {
    return (this.minor ?? minor) >= minor;
  }
}
