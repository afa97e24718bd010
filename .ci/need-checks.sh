# Sourced by the steps that run the acceptance checks, which are kept beside the project. Sets `shared` and `check`.
shared=../shared
check=$shared/checks/python
if [[ ! -x $check ]]; then
    echo "Skipped: there is no $shared/checks."
    exit
fi
