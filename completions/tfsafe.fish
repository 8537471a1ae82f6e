# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_tfsafe_global_optspecs
    string join \n v/verbose h/help V/version
end

function __fish_tfsafe_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_tfsafe_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_tfsafe_using_subcommand
    set -l cmd (__fish_tfsafe_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c tfsafe -n "__fish_tfsafe_needs_command" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -s h -l help -d 'Print help'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -s V -l version -d 'Print version'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "apply" -d 'Create or update objects to match manifests, with server-side apply'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "verify" -d 'Check manifests or a Juju cloud, read-only; exit 2 on drift'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "diff" -d 'Show all that apply would change; exit 1 if there is a difference, and 2 on an error'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "delete" -d 'Delete what manifests name, or a whole set, and wait until it is gone'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "add-cloud" -d 'Create or update a Kubernetes cloud and its credential on a Juju controller'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "remove-cloud" -d 'Remove a cloud from a Juju controller, and then the service account that add-cloud made'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "login" -d 'Check a Juju controller\'s password, and keep it in the OS keyring'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "logout" -d 'Remove a Juju controller\'s password from the OS keyring'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "install-provider" -d 'Install this program as a provider for Terraform and OpenTofu'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c tfsafe -n "__fish_tfsafe_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l dry-run -d 'Print the plan and write nothing; exit 0 if it could be carried out. --dry-run=client asks the server too' -r -f -a "server\t''
none\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s o -l output -d 'The format of the report' -r -f -a "text\t''
json\t''
markdown\t''
name\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s f -l filename -d 'Files, folders, URLs, or - for stdin; commas may join them' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s k -l kustomize -d 'A kustomization, which kustomize or kubectl builds' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s l -l selector -d 'Only the objects whose labels match; the others are neither changed nor pruned' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s n -l namespace -d 'The namespace for objects that name none; one that names another is an error' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l default-namespace -d 'The namespace for objects that name none, as Helm has it; others keep their own' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l applyset -d 'The set that the objects belong to, whose parent is a ConfigMap of this name' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l expect -d 'Refuse any change that is not in this plan, saved from --dry-run or verify with -o json' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l max-deletes -d 'Stop before any write if more objects than this would be deleted or recreated' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l cascade -d 'What becomes of the objects that a deleted one owns' -r -f -a "background\t''
foreground\t''
orphan\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l chart -d 'A Helm chart: a folder, an archive, REPOSITORY/NAME or a URL; the set\'s name is the release\'s' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l chart-version -d 'The chart\'s version [default: the latest]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l repo -d 'The URL of the chart\'s repository' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l values -d 'A file of values, or - for stdin; repeats' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l set -d 'Values, as for helm\'s --set; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l set-string -d 'The same, but each value is text' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l ignore -d 'A field to set at creation and leave alone afterwards; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l wait-for -d 'Wait until a field is set or has a value, or a condition holds; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l field-manager -d 'The name under which fields are owned' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l kubeconfig -d 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l context -l context-name -d 'The kubeconfig\'s context to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l cluster -d 'The kubeconfig\'s cluster to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l user -d 'The kubeconfig\'s user to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s s -l server -d 'The API server\'s address' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l token -d 'A bearer token; other users of this machine can see it, as they can every argument' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l certificate-authority -d 'The CA to verify the server against' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l client-certificate -d 'A client certificate' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l client-key -d 'The client certificate\'s key' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l insecure-skip-tls-verify -d 'Do not verify the server\'s certificate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l tls-server-name -d 'The name to verify the server\'s certificate for' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l as -d 'A user to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l as-group -d 'A group to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l as-uid -d 'A UID to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l proxy-url -d 'The proxy through which to reach the server' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l cache-dir -d 'Cache discovery and schemas in DIR/tfsafe; empty for no cache [default: ~/.cache]' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l kuberc -d 'kubectl\'s preferences, read for their credential plugin policy [default: KUBERC, then ~/.kube/kuberc]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l timeout -d 'How long to wait for an object, and to go on retrying one request; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l request-timeout -d 'How long to wait for one reply; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l concurrency -d 'How many requests may be under way at once [default: 32, or 96 if the server is far away]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l all -d 'Changes nothing: --prune covers the whole set' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l allow-missing-template-keys -d 'Changes nothing: there are no output templates' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l force -d 'Refused unless false: use --recreate to replace an object, or --force-conflicts to overwrite a field' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l grace-period -d 'Refused unless -1: tfsafe gives each object its own grace period; use kubectl delete to cut that short' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l openapi-patch -d 'Changes nothing: the server merges every apply' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l overwrite -d 'Refused unless true: another manager\'s value is kept unless you give --force-conflicts; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l prune-allowlist -d 'Refused: a set records its own kinds; use --applyset NAME --prune' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l record -d 'Refused unless false: declare the annotation kubernetes.io/change-cause in the manifest' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l server-side -d 'Refused unless true: every apply is server-side, and takes over what a client-side one made; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l show-managed-fields -d 'Refused unless false: a report names the manager of each changed field; use kubectl get for the rest' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l show-secrets -d 'Refused unless false: tfsafe never shows a secret; use kubectl get' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l subresource -d 'Refused: tfsafe applies whole objects; use kubectl apply for a subresource' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l template -d 'Refused: there are no output templates; use -o json or -o name' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l validate -d 'Changes nothing: every manifest is validated, as server-side apply refuses an unknown field in any case' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l log-flush-frequency -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l match-server-version -d 'Refused unless false: tfsafe\'s version is not tied to the server\'s; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l password -d 'Refused: Kubernetes no longer takes a password; use --token or a kubeconfig' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l profile -d 'Refused unless none: tfsafe has no profiler; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l profile-output -d 'Changes nothing: tfsafe has no profiler' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l username -d 'Refused: Kubernetes no longer takes a password; use --token or a kubeconfig' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l vmodule -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l warnings-as-errors -d 'Refused unless false: a warning never fails a run; test the warnings in -o json' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s y -l yes -d 'Do not ask before deleting or recreating objects, or moving or removing a cloud'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l full -d 'Cut nothing from the report, and show the content of new objects'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s R -l recursive -d 'Read subfolders too'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l create-namespace -d 'Create the release\'s namespace if it is missing'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l force-conflicts -d 'Restore declared values that someone else changed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l revert-edits -d 'Remove fields that people added with kubectl'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l recreate -d 'Delete and create an object whose immutable field differs'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l prune -d 'Delete the set\'s members that are no longer in the input'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l run-once -d 'Do not create a Job again that its TTL has removed, until its manifest changes'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l allow-data-loss -d 'Let --recreate, --prune and fewer replicas delete what holds data, such as a namespace or a claim'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l wait -d 'Wait until every object is ready'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l strict -d 'Fail if admission replaces a declared value, or if --dry-run cannot confirm a write'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l server-check -d 'Ask the server about every object, even one that is plainly in sync'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -l disable-compression -d 'Ask the server for replies that are not compressed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand apply" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l dry-run -d 'Print the plan and write nothing; exit 0 if it could be carried out. --dry-run=client asks the server too' -r -f -a "server\t''
none\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s o -l output -d 'The format of the report' -r -f -a "text\t''
json\t''
markdown\t''
name\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s f -l filename -d 'Files, folders, URLs, or - for stdin; commas may join them' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s k -l kustomize -d 'A kustomization, which kustomize or kubectl builds' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s l -l selector -d 'Only the objects whose labels match; the others are neither changed nor pruned' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s n -l namespace -d 'The namespace for objects that name none; one that names another is an error' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l default-namespace -d 'The namespace for objects that name none, as Helm has it; others keep their own' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l applyset -d 'The set that the objects belong to, whose parent is a ConfigMap of this name' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l expect -d 'Refuse any change that is not in this plan, saved from --dry-run or verify with -o json' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l max-deletes -d 'Stop before any write if more objects than this would be deleted or recreated' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l cascade -d 'What becomes of the objects that a deleted one owns' -r -f -a "background\t''
foreground\t''
orphan\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l chart -d 'A Helm chart: a folder, an archive, REPOSITORY/NAME or a URL; the set\'s name is the release\'s' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l chart-version -d 'The chart\'s version [default: the latest]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l repo -d 'The URL of the chart\'s repository' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l values -d 'A file of values, or - for stdin; repeats' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l set -d 'Values, as for helm\'s --set; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l set-string -d 'The same, but each value is text' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l ignore -d 'A field to set at creation and leave alone afterwards; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l wait-for -d 'Wait until a field is set or has a value, or a condition holds; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l field-manager -d 'The name under which fields are owned' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l cluster-name -d 'Choose the context by its cluster' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l storage -d 'The storage class for models [default: the cloud\'s present one, then as juju add-k8s picks]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l cloud -d 'The type of cloud that the cluster runs on [default: what its nodes say]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l region -d 'The region that the cluster runs in' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l inherit -d 'Copy a model default from the controller\'s own cloud; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l config -d 'Set a model default; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s c -l controller -d 'A controller in Juju\'s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju\'s current one]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s m -l model -d 'Chooses the controller by a model of it' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l username -d 'The Juju user [default: JUJU_USERNAME, then the one logged in]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l kubeconfig -d 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l context -l context-name -d 'The kubeconfig\'s context to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l cluster -d 'The kubeconfig\'s cluster to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l user -d 'The kubeconfig\'s user to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s s -l server -d 'The API server\'s address' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l token -d 'A bearer token; other users of this machine can see it, as they can every argument' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l certificate-authority -d 'The CA to verify the server against' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l client-certificate -d 'A client certificate' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l client-key -d 'The client certificate\'s key' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l insecure-skip-tls-verify -d 'Do not verify the server\'s certificate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l tls-server-name -d 'The name to verify the server\'s certificate for' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l as -d 'A user to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l as-group -d 'A group to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l as-uid -d 'A UID to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l proxy-url -d 'The proxy through which to reach the server' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l cache-dir -d 'Cache discovery and schemas in DIR/tfsafe; empty for no cache [default: ~/.cache]' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l kuberc -d 'kubectl\'s preferences, read for their credential plugin policy [default: KUBERC, then ~/.kube/kuberc]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l timeout -d 'How long to wait for an object, and to go on retrying one request; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l request-timeout -d 'How long to wait for one reply; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l concurrency -d 'How many requests may be under way at once [default: 32, or 96 if the server is far away]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l all -d 'Changes nothing: --prune covers the whole set' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l allow-missing-template-keys -d 'Changes nothing: there are no output templates' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l force -d 'Refused unless false: use --recreate to replace an object, or --force-conflicts to overwrite a field' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l grace-period -d 'Refused unless -1: tfsafe gives each object its own grace period; use kubectl delete to cut that short' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l openapi-patch -d 'Changes nothing: the server merges every apply' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l overwrite -d 'Refused unless true: another manager\'s value is kept unless you give --force-conflicts; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l prune-allowlist -d 'Refused: a set records its own kinds; use --applyset NAME --prune' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l record -d 'Refused unless false: declare the annotation kubernetes.io/change-cause in the manifest' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l server-side -d 'Refused unless true: every apply is server-side, and takes over what a client-side one made; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l show-managed-fields -d 'Refused unless false: a report names the manager of each changed field; use kubectl get for the rest' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l show-secrets -d 'Refused unless false: tfsafe never shows a secret; use kubectl get' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l subresource -d 'Refused: tfsafe applies whole objects; use kubectl apply for a subresource' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l template -d 'Refused: there are no output templates; use -o json or -o name' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l validate -d 'Changes nothing: every manifest is validated, as server-side apply refuses an unknown field in any case' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l log-flush-frequency -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l match-server-version -d 'Refused unless false: tfsafe\'s version is not tied to the server\'s; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l password -d 'Refused: Kubernetes no longer takes a password; use --token or a kubeconfig' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l profile -d 'Refused unless none: tfsafe has no profiler; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l profile-output -d 'Changes nothing: tfsafe has no profiler' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l vmodule -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l warnings-as-errors -d 'Refused unless false: a warning never fails a run; test the warnings in -o json' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s y -l yes -d 'Do not ask before deleting or recreating objects, or moving or removing a cloud'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l full -d 'Cut nothing from the report, and show the content of new objects'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s R -l recursive -d 'Read subfolders too'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l create-namespace -d 'Create the release\'s namespace if it is missing'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l force-conflicts -d 'Restore declared values that someone else changed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l revert-edits -d 'Remove fields that people added with kubectl'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l recreate -d 'Delete and create an object whose immutable field differs'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l prune -d 'Delete the set\'s members that are no longer in the input'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l run-once -d 'Do not create a Job again that its TTL has removed, until its manifest changes'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l allow-data-loss -d 'Let --recreate, --prune and fewer replicas delete what holds data, such as a namespace or a claim'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l wait -d 'Wait until every object is ready'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l strict -d 'Fail if admission replaces a declared value, or if --dry-run cannot confirm a write'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l server-check -d 'Ask the server about every object, even one that is plainly in sync'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l skip-storage -d 'Neither set nor check storage classes'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l repair-models -d 'Give the storage class to existing models that have none'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l skip-service-account -d 'Upload the kubeconfig\'s own credential, and create no service account'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l client
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -l disable-compression -d 'Ask the server for replies that are not compressed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l dry-run -d 'Print the plan and write nothing; exit 0 if it could be carried out. --dry-run=client asks the server too' -r -f -a "server\t''
none\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s o -l output -d 'The format of the report' -r -f -a "text\t''
json\t''
markdown\t''
name\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s f -l filename -d 'Files, folders, URLs, or - for stdin; commas may join them' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s k -l kustomize -d 'A kustomization, which kustomize or kubectl builds' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s l -l selector -d 'Only the objects whose labels match; the others are neither changed nor pruned' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s n -l namespace -d 'The namespace for objects that name none; one that names another is an error' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l default-namespace -d 'The namespace for objects that name none, as Helm has it; others keep their own' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l applyset -d 'The set that the objects belong to, whose parent is a ConfigMap of this name' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l expect -d 'Refuse any change that is not in this plan, saved from --dry-run or verify with -o json' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l max-deletes -d 'Stop before any write if more objects than this would be deleted or recreated' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l cascade -d 'What becomes of the objects that a deleted one owns' -r -f -a "background\t''
foreground\t''
orphan\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l chart -d 'A Helm chart: a folder, an archive, REPOSITORY/NAME or a URL; the set\'s name is the release\'s' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l chart-version -d 'The chart\'s version [default: the latest]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l repo -d 'The URL of the chart\'s repository' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l values -d 'A file of values, or - for stdin; repeats' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l set -d 'Values, as for helm\'s --set; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l set-string -d 'The same, but each value is text' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l ignore -d 'A field to set at creation and leave alone afterwards; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l wait-for -d 'Wait until a field is set or has a value, or a condition holds; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l field-manager -d 'The name under which fields are owned' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l kubeconfig -d 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l context -l context-name -d 'The kubeconfig\'s context to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l cluster -d 'The kubeconfig\'s cluster to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l user -d 'The kubeconfig\'s user to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s s -l server -d 'The API server\'s address' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l token -d 'A bearer token; other users of this machine can see it, as they can every argument' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l certificate-authority -d 'The CA to verify the server against' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l client-certificate -d 'A client certificate' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l client-key -d 'The client certificate\'s key' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l insecure-skip-tls-verify -d 'Do not verify the server\'s certificate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l tls-server-name -d 'The name to verify the server\'s certificate for' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l as -d 'A user to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l as-group -d 'A group to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l as-uid -d 'A UID to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l proxy-url -d 'The proxy through which to reach the server' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l cache-dir -d 'Cache discovery and schemas in DIR/tfsafe; empty for no cache [default: ~/.cache]' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l kuberc -d 'kubectl\'s preferences, read for their credential plugin policy [default: KUBERC, then ~/.kube/kuberc]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l timeout -d 'How long to wait for an object, and to go on retrying one request; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l request-timeout -d 'How long to wait for one reply; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l concurrency -d 'How many requests may be under way at once [default: 32, or 96 if the server is far away]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l all -d 'Changes nothing: --prune covers the whole set' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l allow-missing-template-keys -d 'Changes nothing: there are no output templates' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l force -d 'Refused unless false: use --recreate to replace an object, or --force-conflicts to overwrite a field' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l grace-period -d 'Refused unless -1: tfsafe gives each object its own grace period; use kubectl delete to cut that short' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l openapi-patch -d 'Changes nothing: the server merges every apply' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l overwrite -d 'Refused unless true: another manager\'s value is kept unless you give --force-conflicts; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l prune-allowlist -d 'Refused: a set records its own kinds; use --applyset NAME --prune' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l record -d 'Refused unless false: declare the annotation kubernetes.io/change-cause in the manifest' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l server-side -d 'Refused unless true: every apply is server-side, and takes over what a client-side one made; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l show-managed-fields -d 'Refused unless false: a report names the manager of each changed field; use kubectl get for the rest' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l show-secrets -d 'Refused unless false: tfsafe never shows a secret; use kubectl get' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l subresource -d 'Refused: tfsafe applies whole objects; use kubectl apply for a subresource' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l template -d 'Refused: there are no output templates; use -o json or -o name' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l validate -d 'Changes nothing: every manifest is validated, as server-side apply refuses an unknown field in any case' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l log-flush-frequency -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l match-server-version -d 'Refused unless false: tfsafe\'s version is not tied to the server\'s; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l password -d 'Refused: Kubernetes no longer takes a password; use --token or a kubeconfig' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l profile -d 'Refused unless none: tfsafe has no profiler; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l profile-output -d 'Changes nothing: tfsafe has no profiler' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l username -d 'Refused: Kubernetes no longer takes a password; use --token or a kubeconfig' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l vmodule -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l warnings-as-errors -d 'Refused unless false: a warning never fails a run; test the warnings in -o json' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s y -l yes -d 'Do not ask before deleting or recreating objects, or moving or removing a cloud'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l full -d 'Cut nothing from the report, and show the content of new objects'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s R -l recursive -d 'Read subfolders too'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l create-namespace -d 'Create the release\'s namespace if it is missing'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l force-conflicts -d 'Restore declared values that someone else changed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l revert-edits -d 'Remove fields that people added with kubectl'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l recreate -d 'Delete and create an object whose immutable field differs'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l prune -d 'Delete the set\'s members that are no longer in the input'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l run-once -d 'Do not create a Job again that its TTL has removed, until its manifest changes'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l allow-data-loss -d 'Let --recreate, --prune and fewer replicas delete what holds data, such as a namespace or a claim'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l wait -d 'Wait until every object is ready'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l strict -d 'Fail if admission replaces a declared value, or if --dry-run cannot confirm a write'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l server-check -d 'Ask the server about every object, even one that is plainly in sync'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -l disable-compression -d 'Ask the server for replies that are not compressed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand diff" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l dry-run -d 'Print the plan and write nothing; exit 0 if it could be carried out. --dry-run=client asks the server too' -r -f -a "server\t''
none\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s o -l output -d 'The format of the report' -r -f -a "text\t''
json\t''
markdown\t''
name\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s f -l filename -d 'Files, folders, URLs, or - for stdin; commas may join them' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s k -l kustomize -d 'A kustomization, which kustomize or kubectl builds' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s n -l namespace -d 'The namespace for objects that name none; one that names another is an error' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l default-namespace -d 'The namespace for objects that name none, as Helm has it; others keep their own' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l applyset -d 'The set that the objects belong to, whose parent is a ConfigMap of this name' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l expect -d 'Refuse any change that is not in this plan, saved from --dry-run or verify with -o json' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l max-deletes -d 'Stop before any write if more objects than this would be deleted or recreated' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l cascade -d 'What becomes of the objects that a deleted one owns' -r -f -a "background\t''
foreground\t''
orphan\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l wait -d 'With =false, end as soon as the last deletions have begun' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l kubeconfig -d 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l context -l context-name -d 'The kubeconfig\'s context to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l cluster -d 'The kubeconfig\'s cluster to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l user -d 'The kubeconfig\'s user to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s s -l server -d 'The API server\'s address' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l token -d 'A bearer token; other users of this machine can see it, as they can every argument' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l certificate-authority -d 'The CA to verify the server against' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l client-certificate -d 'A client certificate' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l client-key -d 'The client certificate\'s key' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l insecure-skip-tls-verify -d 'Do not verify the server\'s certificate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l tls-server-name -d 'The name to verify the server\'s certificate for' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l as -d 'A user to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l as-group -d 'A group to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l as-uid -d 'A UID to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l proxy-url -d 'The proxy through which to reach the server' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l cache-dir -d 'Cache discovery and schemas in DIR/tfsafe; empty for no cache [default: ~/.cache]' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l kuberc -d 'kubectl\'s preferences, read for their credential plugin policy [default: KUBERC, then ~/.kube/kuberc]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l timeout -d 'How long to wait for an object, and to go on retrying one request; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l request-timeout -d 'How long to wait for one reply; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l concurrency -d 'How many requests may be under way at once [default: 32, or 96 if the server is far away]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s l -l selector -d 'Only the objects whose labels match; the others are neither changed nor pruned' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l all -d 'Refused unless false: tfsafe deletes only what -f, -k or --applyset names; use kubectl delete for anything else' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s A -l all-namespaces -d 'Refused unless false: tfsafe deletes only what -f, -k or --applyset names; use kubectl delete for anything else' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l field-selector -d 'Refused: tfsafe deletes only what -f, -k or --applyset names; use kubectl delete for anything else' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l force -d 'Refused unless false: tfsafe gives each object its own grace period; use kubectl delete to cut that short' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l grace-period -d 'Refused unless -1: tfsafe gives each object its own grace period; use kubectl delete to cut that short' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l ignore-not-found -d 'Refused unless true: an object that is gone is no error; look for the action gone in -o json' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s i -l interactive -d 'Refused unless false: tfsafe asks whenever there is a terminal, and never reads an answer from a pipe; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l now -d 'Refused unless false: tfsafe gives each object its own grace period; use kubectl delete to cut that short' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l raw -d 'Refused: tfsafe deletes only what -f, -k or --applyset names; use kubectl delete for anything else' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l log-flush-frequency -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l match-server-version -d 'Refused unless false: tfsafe\'s version is not tied to the server\'s; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l password -d 'Refused: Kubernetes no longer takes a password; use --token or a kubeconfig' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l profile -d 'Refused unless none: tfsafe has no profiler; leave this out' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l profile-output -d 'Changes nothing: tfsafe has no profiler' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l username -d 'Refused: Kubernetes no longer takes a password; use --token or a kubeconfig' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l vmodule -d 'Changes nothing: tfsafe keeps no log; -v prints each request' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l warnings-as-errors -d 'Refused unless false: a warning never fails a run; test the warnings in -o json' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s y -l yes -d 'Do not ask before deleting or recreating objects, or moving or removing a cloud'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l full -d 'Cut nothing from the report, and show the content of new objects'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s R -l recursive -d 'Read subfolders too'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l allow-data-loss -d 'Also delete claims that the input does not name, and others\' objects in a namespace or of a CRD'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -l disable-compression -d 'Ask the server for replies that are not compressed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand delete" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l dry-run -d 'Print the plan and write nothing; exit 0 if it could be carried out. --dry-run=client asks the server too' -r -f -a "server\t''
none\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -s o -l output -d 'The format of the report' -r -f -a "text\t''
json\t''
markdown\t''
name\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l cluster-name -d 'Choose the context by its cluster' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l storage -d 'The storage class for models [default: the cloud\'s present one, then as juju add-k8s picks]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l cloud -d 'The type of cloud that the cluster runs on [default: what its nodes say]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l region -d 'The region that the cluster runs in' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l inherit -d 'Copy a model default from the controller\'s own cloud; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l config -d 'Set a model default; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -s c -l controller -d 'A controller in Juju\'s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju\'s current one]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -s m -l model -d 'Chooses the controller by a model of it' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l username -d 'The Juju user [default: JUJU_USERNAME, then the one logged in]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l kubeconfig -d 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l context -l context-name -d 'The kubeconfig\'s context to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l cluster -d 'The kubeconfig\'s cluster to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l user -d 'The kubeconfig\'s user to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -s s -l server -d 'The API server\'s address' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l token -d 'A bearer token; other users of this machine can see it, as they can every argument' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l certificate-authority -d 'The CA to verify the server against' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l client-certificate -d 'A client certificate' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l client-key -d 'The client certificate\'s key' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l insecure-skip-tls-verify -d 'Do not verify the server\'s certificate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l tls-server-name -d 'The name to verify the server\'s certificate for' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l as -d 'A user to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l as-group -d 'A group to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l as-uid -d 'A UID to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l proxy-url -d 'The proxy through which to reach the server' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l cache-dir -d 'Cache discovery and schemas in DIR/tfsafe; empty for no cache [default: ~/.cache]' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l kuberc -d 'kubectl\'s preferences, read for their credential plugin policy [default: KUBERC, then ~/.kube/kuberc]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l timeout -d 'How long to wait for an object, and to go on retrying one request; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l request-timeout -d 'How long to wait for one reply; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l concurrency -d 'How many requests may be under way at once [default: 32, or 96 if the server is far away]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l rotate -d 'Replace the service account\'s token, and revoke the old one'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -s y -l yes -d 'Do not ask before deleting or recreating objects, or moving or removing a cloud'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l full -d 'Cut nothing from the report, and show the content of new objects'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l skip-storage -d 'Neither set nor check storage classes'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l repair-models -d 'Give the storage class to existing models that have none'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l skip-service-account -d 'Upload the kubeconfig\'s own credential, and create no service account'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l client
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -l disable-compression -d 'Ask the server for replies that are not compressed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand add-cloud" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l dry-run -d 'Print the plan and write nothing; exit 0 if it could be carried out. --dry-run=client asks the server too' -r -f -a "server\t''
none\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -s o -l output -d 'The format of the report' -r -f -a "text\t''
json\t''
markdown\t''
name\t''"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -s c -l controller -d 'A controller in Juju\'s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju\'s current one]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -s m -l model -d 'Chooses the controller by a model of it' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l username -d 'The Juju user [default: JUJU_USERNAME, then the one logged in]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l kubeconfig -d 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l context -l context-name -d 'The kubeconfig\'s context to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l cluster -d 'The kubeconfig\'s cluster to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l user -d 'The kubeconfig\'s user to use' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -s s -l server -d 'The API server\'s address' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l token -d 'A bearer token; other users of this machine can see it, as they can every argument' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l certificate-authority -d 'The CA to verify the server against' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l client-certificate -d 'A client certificate' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l client-key -d 'The client certificate\'s key' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l insecure-skip-tls-verify -d 'Do not verify the server\'s certificate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l tls-server-name -d 'The name to verify the server\'s certificate for' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l as -d 'A user to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l as-group -d 'A group to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l as-uid -d 'A UID to impersonate' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l as-user-extra -d 'An extra field of the user to impersonate; repeats' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l proxy-url -d 'The proxy through which to reach the server' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l cache-dir -d 'Cache discovery and schemas in DIR/tfsafe; empty for no cache [default: ~/.cache]' -r -f -a "(__fish_complete_directories)"
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l kuberc -d 'kubectl\'s preferences, read for their credential plugin policy [default: KUBERC, then ~/.kube/kuberc]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l timeout -d 'How long to wait for an object, and to go on retrying one request; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l request-timeout -d 'How long to wait for one reply; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l concurrency -d 'How many requests may be under way at once [default: 32, or 96 if the server is far away]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -s y -l yes -d 'Do not ask before deleting or recreating objects, or moving or removing a cloud'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l full -d 'Cut nothing from the report, and show the content of new objects'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -l disable-compression -d 'Ask the server for replies that are not compressed'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand remove-cloud" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -s c -l controller -d 'A controller in Juju\'s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju\'s current one]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -s m -l model -d 'Chooses the controller by a model of it' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -l username -d 'The Juju user [default: JUJU_USERNAME, then the one logged in]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -l timeout -d 'How long to wait for an object, and to go on retrying one request; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -l request-timeout -d 'How long to wait for one reply; 0 is no limit' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -l concurrency -d 'How many requests may be under way at once [default: 32, or 96 if the server is far away]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -l password-stdin -d 'Read the password from stdin [default: JUJU_PASSWORD, then a prompt]'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand login" -s h -l help -d 'Print help'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand logout" -s c -l controller -d 'A controller in Juju\'s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju\'s current one]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand logout" -s m -l model -d 'Chooses the controller by a model of it' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand logout" -l username -d 'The Juju user [default: JUJU_USERNAME, then the one logged in]' -r
complete -c tfsafe -n "__fish_tfsafe_using_subcommand logout" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand logout" -s h -l help -d 'Print help'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand install-provider" -l dir -d 'The folder of providers [default: ~/.terraform.d/plugins]' -r -F
complete -c tfsafe -n "__fish_tfsafe_using_subcommand install-provider" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand install-provider" -s h -l help -d 'Print help'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand completions" -s v -l verbose -d 'Log each request to stderr, without its body'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand completions" -s h -l help -d 'Print help'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "apply" -d 'Create or update objects to match manifests, with server-side apply'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "verify" -d 'Check manifests or a Juju cloud, read-only; exit 2 on drift'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "diff" -d 'Show all that apply would change; exit 1 if there is a difference, and 2 on an error'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "delete" -d 'Delete what manifests name, or a whole set, and wait until it is gone'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "add-cloud" -d 'Create or update a Kubernetes cloud and its credential on a Juju controller'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "remove-cloud" -d 'Remove a cloud from a Juju controller, and then the service account that add-cloud made'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "login" -d 'Check a Juju controller\'s password, and keep it in the OS keyring'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "logout" -d 'Remove a Juju controller\'s password from the OS keyring'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "install-provider" -d 'Install this program as a provider for Terraform and OpenTofu'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c tfsafe -n "__fish_tfsafe_using_subcommand help; and not __fish_seen_subcommand_from apply verify diff delete add-cloud remove-cloud login logout install-provider completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
