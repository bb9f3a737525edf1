# Corrects and completes the SBOM that syft wrote. scripts/sbom passes the variables.

def property($name): first(.properties[]? | select(.name == $name).value) // "";
def location: property("syft:location:0:path");
def sha1: first((., .externalReferences[]?).hashes[]? | select(.alg == "SHA-1").content);

# Postern's own jars have no digest in Maven's list.
def jar_key: if .group == "dev.postern" then .name else sha1 // "" end;

# syft guesses the group of a jar that has no POM inside, as with gRPC. A scanner finds no advisory for a wrong guess.
def as_maven_knows_it($jars):
  $jars[jar_key] as $jar
  | if $jar and (location | test("^(/opt/postern)?/lib/[^/]+$")) then . + $jar else . end;

def with_conda_purl:
  if property("syft:package:type") == "conda" then
    .purl = "pkg:conda/\(.name)@\(.version | @uri)?build=\(location | rtrimstr(".json") | split("-")[-1])&channel=conda-forge"
  else . end;

# The npm packages that are inlined into this one.
def inlined_packages:
  location as $manifest
  | select($manifest | contains("/libexec/playwright/"))
  | $inlined | split("\n")[]
  | capture("^(?<package>libexec/playwright/[^/]+)(?<script>.+)[.]LICENSE:- (?<name>\\S+)@(?<version>\\S+)")
  | "/\(.package)/package.json" as $owner
  | select($manifest | endswith($owner))
  | "pkg:npm/\(.name | sub("^@"; "%40"))@\(.version)" as $purl
  | {"bom-ref": $purl, type: "library", name, version, purl: $purl};

def subject:
  (if .type == "container" then {purl: "pkg:oci/\(.name)@\(.version | @uri)?tag=\($version)"} else {type: "application"} end) as $kind
  | . + $kind + {
      version: $version,
      externalReferences: [{type: "distribution", url: $archive, hashes: [{alg: "SHA-256", content: $sha256}]}]
    };

INDEX($maven[].components[]; jar_key) as $jars
| .components as $found
| ($found | map(as_maven_knows_it($jars) | with_conda_purl)) as $corrected
| ([$found, $corrected] | transpose | map({key: .[0]["bom-ref"], value: .[1]["bom-ref"]}) | from_entries) as $renamed
| .metadata.component |= subject
| .components = ($corrected + [$found[] | inlined_packages] | unique_by(.["bom-ref"]))
| INDEX(.components[]; .["bom-ref"]) as $shipped
| .dependencies = ([
    {ref: .metadata.component["bom-ref"], dependsOn: [$corrected[]["bom-ref"]]},
    (.dependencies[]? | {ref: $renamed[.ref], dependsOn: [$renamed[.dependsOn[]?]]}),
    ($found[] | {ref: .["bom-ref"], dependsOn: [inlined_packages["bom-ref"]]} | select(.dependsOn != [])),
    ($maven[].dependencies[] | select($shipped[.ref]))
  ]
  | map(select(.ref))
  | group_by(.ref)
  | map({ref: .[0].ref, dependsOn: ([.[].dependsOn[]? | select(. and $shipped[.])] | unique)}))
