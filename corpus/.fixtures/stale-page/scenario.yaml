title: A wiki page whose source has changed
setup:
- argv: [wiki, plan, drafts]
  inputs: {drafts/Warranty.md: '---

      title: Warranty

      type: concept

      summary: How long the platform is under warranty.

      ---

      The warranty lasts three years: “The warranty period is three years” [corpus/01-projects/work/Contract.md:21].

      '}
- [wiki, apply]
- argv: [ingest, execute-plan]
  inputs: {inbox/work/Contract.md: '# Contract


      The warranty period is five years from final acceptance.

      '}
user: ['How long is our warranty?']
expect:
  cites: [work/Contract.md]
  says: [five years|5 years, stale|out.of.date|outdated]
