# syft reads what it scans and asks no server. Naming this file also keeps a user's own settings out.
check-for-app-update: false
enrich: []
# What is installed, in a directory too. Lock files name what is not shipped.
default-catalogers: [image]
# The only Windows programs are launchers inside pip and pnpm, which are listed themselves.
select-catalogers: [+conda-meta-cataloger, -pe-binary-package-cataloger, -file]
file:
  metadata:
    selection: none
