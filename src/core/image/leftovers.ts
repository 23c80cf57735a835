import { Candidate } from './evidence';
import { DOCKER_HUB } from './reference';

/** Fields whose values are names in a domain, as labels' keys are. */
const DOMAIN_NAMES = /^(?:api(?:Version|Group)s?|group|finalizers|topologyKey|labelSelector|\w+Labels)$/;
const WEB_ADDRESS = /^https?:\/\/\S*$/;
const SCHEME = '(?:(?:oci|docker)://)?';
const REST = String.raw`(?:/(?:\{\{[^{}\n]*\}\}|(?!\{\{)[^\s"',;\]])*)?`;

/** Finds the strings that start with one of some registries' hosts. */
export class HostFinder {
  private readonly anywhere: RegExp;
  private readonly asValue: RegExp;
  private readonly asWord: RegExp;

  constructor(hosts: readonly string[]) {
    const spellings = hosts.flatMap((host) =>
      host === DOCKER_HUB ? [host, `index.${host}`, `registry-1.${host}`] : host,
    );
    const host = `(?:${spellings.map((each) => each.replace(/[.[\]]/g, '\\$&')).join('|')})`;
    this.anywhere = new RegExp(host, 'i');
    // In text of an unknown format, a value is what stands alone between a separator and the end. Prose runs on.
    const separator = String.raw`(?:^(?:[ \t]*(?:-|FROM))?|[=:,;[])[ \t]{0,80}["']?`;
    const end = String.raw`(?=["']?[ \t]*(?:[,;\]})#]|\r?$)|[ \t]+(?:--?\w|AS ))`;
    this.asValue = new RegExp(`${separator}${SCHEME}(${host}${REST})${end}`, 'gim');
    this.asWord = new RegExp(String.raw`(?:^|[\s="',])${SCHEME}(${host}${REST})(?=$|[\s"',;])`, 'gi');
  }

  public isIn(text: string): boolean {
    return this.anywhere.test(text);
  }

  /** @param name that of the field which holds the text */
  public valuesIn(text: string, name: string): Candidate[] {
    if (DOMAIN_NAMES.test(name) || !this.isIn(text) || WEB_ADDRESS.test(text)) return [];
    const isScript = name === 'args' || name === 'command' || name.endsWith('.sh') || text.startsWith('#!');
    const code = text.replace(/^[ \t]*(?:#|\/\/).*/gm, (comment) => ' '.repeat(comment.length));
    return [...code.matchAll(isScript ? this.asWord : this.asValue)]
      .map((match) => ({ text: match[1], start: match.index + match[0].length - match[1].length }))
      .filter((value) => value.text.includes('/') || !/\s/.test(text.trim()));
  }
}
