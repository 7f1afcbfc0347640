- id: aztrack
  name: aztrack
  description: Fails on Azure APIs and features that are retired or about to be.
  entry: aztrack check
  language: python
  # A change to one file can affect any root that includes it, so the whole tree is read.
  pass_filenames: false
  # A script can have any name, so only prose and binary files leave it out.
  types: [text]
  exclude: (?i)\.(md|mdx|rst|adoc)$
