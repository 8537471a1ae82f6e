
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'tfsafe' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'tfsafe'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'tfsafe' {
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Make manifests true, with server-side apply')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check manifests or a Juju cloud, read-only; exit 2 on drift')
            [CompletionResult]::new('delete', 'delete', [CompletionResultType]::ParameterValue, 'Delete what manifests name, or a whole set, and wait until it is gone')
            [CompletionResult]::new('add-cloud', 'add-cloud', [CompletionResultType]::ParameterValue, 'Create or update a Kubernetes cloud and its credential on a Juju controller')
            [CompletionResult]::new('remove-cloud', 'remove-cloud', [CompletionResultType]::ParameterValue, 'Remove a cloud from a Juju controller, and then the service account that add-cloud made')
            [CompletionResult]::new('login', 'login', [CompletionResultType]::ParameterValue, 'Check a Juju controller''s password, and keep it in the OS keyring')
            [CompletionResult]::new('logout', 'logout', [CompletionResultType]::ParameterValue, 'Remove a Juju controller''s password from the OS keyring')
            [CompletionResult]::new('install-provider', 'install-provider', [CompletionResultType]::ParameterValue, 'Install this program as a provider for Terraform and OpenTofu')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'tfsafe;apply' {
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and write nothing; exit 0 if it could be carried out')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace for objects that name none; one that names another is an error')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace for objects that name none; one that names another is an error')
            [CompletionResult]::new('--applyset', '--applyset', [CompletionResultType]::ParameterName, 'The set that the objects belong to, whose parent is a ConfigMap of this name')
            [CompletionResult]::new('--expect', '--expect', [CompletionResultType]::ParameterName, 'Do nothing that this JSON report of an earlier --dry-run or verify did not show')
            [CompletionResult]::new('--cascade', '--cascade', [CompletionResultType]::ParameterName, 'What becomes of the objects that a deleted one owns')
            [CompletionResult]::new('--ignore', '--ignore', [CompletionResultType]::ParameterName, 'A field to set at creation and leave alone afterwards; repeats')
            [CompletionResult]::new('--field-manager', '--field-manager', [CompletionResultType]::ParameterName, 'The name under which fields are owned')
            [CompletionResult]::new('--server-side', '--server-side', [CompletionResultType]::ParameterName, 'Changes nothing: every apply is server-side')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--context-name', '--context-name', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'The kubeconfig''s cluster to use')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'The kubeconfig''s user to use')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'A bearer token; other users of this machine can see it, as they can every argument')
            [CompletionResult]::new('--certificate-authority', '--certificate-authority', [CompletionResultType]::ParameterName, 'The CA to verify the server against')
            [CompletionResult]::new('--client-certificate', '--client-certificate', [CompletionResultType]::ParameterName, 'A client certificate')
            [CompletionResult]::new('--client-key', '--client-key', [CompletionResultType]::ParameterName, 'The client certificate''s key')
            [CompletionResult]::new('--insecure-skip-tls-verify', '--insecure-skip-tls-verify', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--tls-server-name', '--tls-server-name', [CompletionResultType]::ParameterName, 'The name to verify the server''s certificate for')
            [CompletionResult]::new('--as', '--as', [CompletionResultType]::ParameterName, 'A user to impersonate')
            [CompletionResult]::new('--as-group', '--as-group', [CompletionResultType]::ParameterName, 'A group to impersonate; repeats')
            [CompletionResult]::new('--as-uid', '--as-uid', [CompletionResultType]::ParameterName, 'A UID to impersonate')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object, and to go on retrying one request; 0 is no limit')
            [CompletionResult]::new('--request-timeout', '--request-timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply; 0 is no limit')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests may be under way at once')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Files, folders, or - for stdin')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'Files, folders, or - for stdin')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('-R', '-R ', [CompletionResultType]::ParameterName, 'Read subfolders too')
            [CompletionResult]::new('--recursive', '--recursive', [CompletionResultType]::ParameterName, 'Read subfolders too')
            [CompletionResult]::new('--force-conflicts', '--force-conflicts', [CompletionResultType]::ParameterName, 'Restore declared values that someone else changed')
            [CompletionResult]::new('--revert-edits', '--revert-edits', [CompletionResultType]::ParameterName, 'Remove fields that people added with kubectl')
            [CompletionResult]::new('--recreate', '--recreate', [CompletionResultType]::ParameterName, 'Delete and create an object whose immutable field differs')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Delete the set''s members that are no longer in the input')
            [CompletionResult]::new('--allow-data-loss', '--allow-data-loss', [CompletionResultType]::ParameterName, 'Let --recreate and --prune delete what holds data, such as a namespace or a claim')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Wait until every object is ready')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Fail if the server''s admission replaces a declared value')
            [CompletionResult]::new('--server-check', '--server-check', [CompletionResultType]::ParameterName, 'Ask the server about every object, even one that is plainly in sync')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;verify' {
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and write nothing; exit 0 if it could be carried out')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Files, folders, or - for stdin')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'Files, folders, or - for stdin')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace for objects that name none; one that names another is an error')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace for objects that name none; one that names another is an error')
            [CompletionResult]::new('--applyset', '--applyset', [CompletionResultType]::ParameterName, 'The set that the objects belong to, whose parent is a ConfigMap of this name')
            [CompletionResult]::new('--expect', '--expect', [CompletionResultType]::ParameterName, 'Do nothing that this JSON report of an earlier --dry-run or verify did not show')
            [CompletionResult]::new('--cascade', '--cascade', [CompletionResultType]::ParameterName, 'What becomes of the objects that a deleted one owns')
            [CompletionResult]::new('--ignore', '--ignore', [CompletionResultType]::ParameterName, 'A field to set at creation and leave alone afterwards; repeats')
            [CompletionResult]::new('--field-manager', '--field-manager', [CompletionResultType]::ParameterName, 'The name under which fields are owned')
            [CompletionResult]::new('--server-side', '--server-side', [CompletionResultType]::ParameterName, 'Changes nothing: every apply is server-side')
            [CompletionResult]::new('--cluster-name', '--cluster-name', [CompletionResultType]::ParameterName, 'Choose the context by its cluster')
            [CompletionResult]::new('--storage', '--storage', [CompletionResultType]::ParameterName, 'The storage class for models [default: the cloud''s present one, then as juju add-k8s picks]')
            [CompletionResult]::new('--cloud', '--cloud', [CompletionResultType]::ParameterName, 'The type of cloud that the cluster runs on [default: what its nodes say]')
            [CompletionResult]::new('--region', '--region', [CompletionResultType]::ParameterName, 'The region that the cluster runs in')
            [CompletionResult]::new('--inherit', '--inherit', [CompletionResultType]::ParameterName, 'Copy a model default from the controller''s own cloud; repeats')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Set a model default; repeats')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('--controller', '--controller', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--username', '--username', [CompletionResultType]::ParameterName, 'The Juju user [default: JUJU_USERNAME, then the one logged in]')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--context-name', '--context-name', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'The kubeconfig''s cluster to use')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'The kubeconfig''s user to use')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'A bearer token; other users of this machine can see it, as they can every argument')
            [CompletionResult]::new('--certificate-authority', '--certificate-authority', [CompletionResultType]::ParameterName, 'The CA to verify the server against')
            [CompletionResult]::new('--client-certificate', '--client-certificate', [CompletionResultType]::ParameterName, 'A client certificate')
            [CompletionResult]::new('--client-key', '--client-key', [CompletionResultType]::ParameterName, 'The client certificate''s key')
            [CompletionResult]::new('--insecure-skip-tls-verify', '--insecure-skip-tls-verify', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--tls-server-name', '--tls-server-name', [CompletionResultType]::ParameterName, 'The name to verify the server''s certificate for')
            [CompletionResult]::new('--as', '--as', [CompletionResultType]::ParameterName, 'A user to impersonate')
            [CompletionResult]::new('--as-group', '--as-group', [CompletionResultType]::ParameterName, 'A group to impersonate; repeats')
            [CompletionResult]::new('--as-uid', '--as-uid', [CompletionResultType]::ParameterName, 'A UID to impersonate')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object, and to go on retrying one request; 0 is no limit')
            [CompletionResult]::new('--request-timeout', '--request-timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply; 0 is no limit')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests may be under way at once')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('-R', '-R ', [CompletionResultType]::ParameterName, 'Read subfolders too')
            [CompletionResult]::new('--recursive', '--recursive', [CompletionResultType]::ParameterName, 'Read subfolders too')
            [CompletionResult]::new('--force-conflicts', '--force-conflicts', [CompletionResultType]::ParameterName, 'Restore declared values that someone else changed')
            [CompletionResult]::new('--revert-edits', '--revert-edits', [CompletionResultType]::ParameterName, 'Remove fields that people added with kubectl')
            [CompletionResult]::new('--recreate', '--recreate', [CompletionResultType]::ParameterName, 'Delete and create an object whose immutable field differs')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Delete the set''s members that are no longer in the input')
            [CompletionResult]::new('--allow-data-loss', '--allow-data-loss', [CompletionResultType]::ParameterName, 'Let --recreate and --prune delete what holds data, such as a namespace or a claim')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Wait until every object is ready')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Fail if the server''s admission replaces a declared value')
            [CompletionResult]::new('--server-check', '--server-check', [CompletionResultType]::ParameterName, 'Ask the server about every object, even one that is plainly in sync')
            [CompletionResult]::new('--skip-storage', '--skip-storage', [CompletionResultType]::ParameterName, 'Neither set nor check storage classes')
            [CompletionResult]::new('--repair-models', '--repair-models', [CompletionResultType]::ParameterName, 'Give the storage class to existing models that have none')
            [CompletionResult]::new('--skip-service-account', '--skip-service-account', [CompletionResultType]::ParameterName, 'Upload the kubeconfig''s own credential, and create no service account')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'client')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'tfsafe;delete' {
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and write nothing; exit 0 if it could be carried out')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Files, folders, or - for stdin')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'Files, folders, or - for stdin')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace for objects that name none; one that names another is an error')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace for objects that name none; one that names another is an error')
            [CompletionResult]::new('--applyset', '--applyset', [CompletionResultType]::ParameterName, 'The set that the objects belong to, whose parent is a ConfigMap of this name')
            [CompletionResult]::new('--expect', '--expect', [CompletionResultType]::ParameterName, 'Do nothing that this JSON report of an earlier --dry-run or verify did not show')
            [CompletionResult]::new('--cascade', '--cascade', [CompletionResultType]::ParameterName, 'What becomes of the objects that a deleted one owns')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--context-name', '--context-name', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'The kubeconfig''s cluster to use')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'The kubeconfig''s user to use')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'A bearer token; other users of this machine can see it, as they can every argument')
            [CompletionResult]::new('--certificate-authority', '--certificate-authority', [CompletionResultType]::ParameterName, 'The CA to verify the server against')
            [CompletionResult]::new('--client-certificate', '--client-certificate', [CompletionResultType]::ParameterName, 'A client certificate')
            [CompletionResult]::new('--client-key', '--client-key', [CompletionResultType]::ParameterName, 'The client certificate''s key')
            [CompletionResult]::new('--insecure-skip-tls-verify', '--insecure-skip-tls-verify', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--tls-server-name', '--tls-server-name', [CompletionResultType]::ParameterName, 'The name to verify the server''s certificate for')
            [CompletionResult]::new('--as', '--as', [CompletionResultType]::ParameterName, 'A user to impersonate')
            [CompletionResult]::new('--as-group', '--as-group', [CompletionResultType]::ParameterName, 'A group to impersonate; repeats')
            [CompletionResult]::new('--as-uid', '--as-uid', [CompletionResultType]::ParameterName, 'A UID to impersonate')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object, and to go on retrying one request; 0 is no limit')
            [CompletionResult]::new('--request-timeout', '--request-timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply; 0 is no limit')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests may be under way at once')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('-R', '-R ', [CompletionResultType]::ParameterName, 'Read subfolders too')
            [CompletionResult]::new('--recursive', '--recursive', [CompletionResultType]::ParameterName, 'Read subfolders too')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;add-cloud' {
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and write nothing; exit 0 if it could be carried out')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('--cluster-name', '--cluster-name', [CompletionResultType]::ParameterName, 'Choose the context by its cluster')
            [CompletionResult]::new('--storage', '--storage', [CompletionResultType]::ParameterName, 'The storage class for models [default: the cloud''s present one, then as juju add-k8s picks]')
            [CompletionResult]::new('--cloud', '--cloud', [CompletionResultType]::ParameterName, 'The type of cloud that the cluster runs on [default: what its nodes say]')
            [CompletionResult]::new('--region', '--region', [CompletionResultType]::ParameterName, 'The region that the cluster runs in')
            [CompletionResult]::new('--inherit', '--inherit', [CompletionResultType]::ParameterName, 'Copy a model default from the controller''s own cloud; repeats')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Set a model default; repeats')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('--controller', '--controller', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--username', '--username', [CompletionResultType]::ParameterName, 'The Juju user [default: JUJU_USERNAME, then the one logged in]')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--context-name', '--context-name', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'The kubeconfig''s cluster to use')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'The kubeconfig''s user to use')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'A bearer token; other users of this machine can see it, as they can every argument')
            [CompletionResult]::new('--certificate-authority', '--certificate-authority', [CompletionResultType]::ParameterName, 'The CA to verify the server against')
            [CompletionResult]::new('--client-certificate', '--client-certificate', [CompletionResultType]::ParameterName, 'A client certificate')
            [CompletionResult]::new('--client-key', '--client-key', [CompletionResultType]::ParameterName, 'The client certificate''s key')
            [CompletionResult]::new('--insecure-skip-tls-verify', '--insecure-skip-tls-verify', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--tls-server-name', '--tls-server-name', [CompletionResultType]::ParameterName, 'The name to verify the server''s certificate for')
            [CompletionResult]::new('--as', '--as', [CompletionResultType]::ParameterName, 'A user to impersonate')
            [CompletionResult]::new('--as-group', '--as-group', [CompletionResultType]::ParameterName, 'A group to impersonate; repeats')
            [CompletionResult]::new('--as-uid', '--as-uid', [CompletionResultType]::ParameterName, 'A UID to impersonate')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object, and to go on retrying one request; 0 is no limit')
            [CompletionResult]::new('--request-timeout', '--request-timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply; 0 is no limit')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests may be under way at once')
            [CompletionResult]::new('--rotate', '--rotate', [CompletionResultType]::ParameterName, 'Replace the service account''s token, and revoke the old one')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('--skip-storage', '--skip-storage', [CompletionResultType]::ParameterName, 'Neither set nor check storage classes')
            [CompletionResult]::new('--repair-models', '--repair-models', [CompletionResultType]::ParameterName, 'Give the storage class to existing models that have none')
            [CompletionResult]::new('--skip-service-account', '--skip-service-account', [CompletionResultType]::ParameterName, 'Upload the kubeconfig''s own credential, and create no service account')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'client')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;remove-cloud' {
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and write nothing; exit 0 if it could be carried out')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the report')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('--controller', '--controller', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--username', '--username', [CompletionResultType]::ParameterName, 'The Juju user [default: JUJU_USERNAME, then the one logged in]')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--context-name', '--context-name', [CompletionResultType]::ParameterName, 'The kubeconfig''s context to use')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'The kubeconfig''s cluster to use')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'The kubeconfig''s user to use')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'The API server''s address')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'A bearer token; other users of this machine can see it, as they can every argument')
            [CompletionResult]::new('--certificate-authority', '--certificate-authority', [CompletionResultType]::ParameterName, 'The CA to verify the server against')
            [CompletionResult]::new('--client-certificate', '--client-certificate', [CompletionResultType]::ParameterName, 'A client certificate')
            [CompletionResult]::new('--client-key', '--client-key', [CompletionResultType]::ParameterName, 'The client certificate''s key')
            [CompletionResult]::new('--insecure-skip-tls-verify', '--insecure-skip-tls-verify', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--tls-server-name', '--tls-server-name', [CompletionResultType]::ParameterName, 'The name to verify the server''s certificate for')
            [CompletionResult]::new('--as', '--as', [CompletionResultType]::ParameterName, 'A user to impersonate')
            [CompletionResult]::new('--as-group', '--as-group', [CompletionResultType]::ParameterName, 'A group to impersonate; repeats')
            [CompletionResult]::new('--as-uid', '--as-uid', [CompletionResultType]::ParameterName, 'A UID to impersonate')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object, and to go on retrying one request; 0 is no limit')
            [CompletionResult]::new('--request-timeout', '--request-timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply; 0 is no limit')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests may be under way at once')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask on a terminal')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;login' {
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('--controller', '--controller', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--username', '--username', [CompletionResultType]::ParameterName, 'The Juju user [default: JUJU_USERNAME, then the one logged in]')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object, and to go on retrying one request; 0 is no limit')
            [CompletionResult]::new('--request-timeout', '--request-timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply; 0 is no limit')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests may be under way at once')
            [CompletionResult]::new('--password-stdin', '--password-stdin', [CompletionResultType]::ParameterName, 'Read the password from stdin [default: JUJU_PASSWORD, then a prompt]')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;logout' {
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('--controller', '--controller', [CompletionResultType]::ParameterName, 'A controller in Juju''s client store [default: JUJU_CONTROLLER_ADDRESSES, then Juju''s current one]')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'Chooses the controller by a model of it')
            [CompletionResult]::new('--username', '--username', [CompletionResultType]::ParameterName, 'The Juju user [default: JUJU_USERNAME, then the one logged in]')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;install-provider' {
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The folder of providers [default: ~/.terraform.d/plugins]')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;completions' {
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to stderr, without its body')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfsafe;help' {
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Make manifests true, with server-side apply')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check manifests or a Juju cloud, read-only; exit 2 on drift')
            [CompletionResult]::new('delete', 'delete', [CompletionResultType]::ParameterValue, 'Delete what manifests name, or a whole set, and wait until it is gone')
            [CompletionResult]::new('add-cloud', 'add-cloud', [CompletionResultType]::ParameterValue, 'Create or update a Kubernetes cloud and its credential on a Juju controller')
            [CompletionResult]::new('remove-cloud', 'remove-cloud', [CompletionResultType]::ParameterValue, 'Remove a cloud from a Juju controller, and then the service account that add-cloud made')
            [CompletionResult]::new('login', 'login', [CompletionResultType]::ParameterValue, 'Check a Juju controller''s password, and keep it in the OS keyring')
            [CompletionResult]::new('logout', 'logout', [CompletionResultType]::ParameterValue, 'Remove a Juju controller''s password from the OS keyring')
            [CompletionResult]::new('install-provider', 'install-provider', [CompletionResultType]::ParameterValue, 'Install this program as a provider for Terraform and OpenTofu')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'tfsafe;help;apply' {
            break
        }
        'tfsafe;help;verify' {
            break
        }
        'tfsafe;help;delete' {
            break
        }
        'tfsafe;help;add-cloud' {
            break
        }
        'tfsafe;help;remove-cloud' {
            break
        }
        'tfsafe;help;login' {
            break
        }
        'tfsafe;help;logout' {
            break
        }
        'tfsafe;help;install-provider' {
            break
        }
        'tfsafe;help;completions' {
            break
        }
        'tfsafe;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
