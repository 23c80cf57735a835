import { IConstruct } from 'constructs';
import { OwnedFiles, writeOwnedFiles } from '../manifest/owned-files';
import { warn } from '../synth/diagnostics';
import { leadErrors } from '../synth/prop-reader';

export function writeOutput(construct: IConstruct, dir: string, kind: 'bundle' | 'catalog', files: OwnedFiles): void {
  const where = construct.node.path;
  for (const file of leadErrors(where, () => writeOwnedFiles(dir, kind, files))) {
    warn(construct, `${where}: ${file} is not from this ${kind}, yet goes into its image unchecked. Move it away.`);
  }
}
