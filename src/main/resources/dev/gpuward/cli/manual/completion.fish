# Completes gpuward's commands in fish, by asking gpuward.
function __gpuward_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l offers ($words[1] completion --words -- $words[2..] "$typed" 2>/dev/null)
    if set -q offers[1]
        printf '%s\n' $offers
    else
        __fish_complete_path "$typed"
    end
end
complete -c gpuward -f -a '(__gpuward_offers)'
