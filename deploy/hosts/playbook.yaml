---
# Each host gets node/, slurm/ and monitoring/, and runs node/setup.sh, which does the work.
- name: Copy the cluster's files
  hosts: slurm_controller:gpu_nodes
  become: true
  gather_facts: false
  tasks:
    - name: Look up the controller by the name that Slurm uses
      ansible.builtin.command:
        argv: [getent, hosts, "{{ groups.slurm_controller[0] }}"]
      changed_when: false
      check_mode: false

    # One archive, since `copy` takes several round trips for each file.
    - name: Pack the scripts and the configuration
      ansible.builtin.command: # noqa: command-instead-of-module
        argv: [tar, -cf, .files.tar, node, slurm, monitoring]
        chdir: "{{ playbook_dir }}"
      delegate_to: localhost
      become: false
      run_once: true # noqa: run-once[task]
      changed_when: false
      check_mode: false

    - name: Copy the archive
      ansible.builtin.copy:
        src: .files.tar
        dest: "{{ railyard_home }}/"
        mode: "0644"
        directory_mode: "0755"

    - name: Unpack it
      ansible.builtin.command: # noqa: command-instead-of-module
        argv: [tar, --no-same-owner, -xf, .files.tar]
        chdir: "{{ railyard_home }}"
      changed_when: false

    - name: Copy railyard's package, if it is in this folder
      ansible.builtin.copy:
        src: "{{ playbook_dir }}/{{ railyard_package }}"
        dest: "{{ railyard_home }}/railyard.deb"
        mode: "0644"
      when: (playbook_dir ~ '/' ~ railyard_package) is file

    - name: Write this site's values
      ansible.builtin.template:
        src: site.env.j2
        dest: "{{ railyard_home }}/node/site.env"
        mode: "0644"

- name: Set up the controller
  hosts: slurm_controller
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Mount the shared file system, and start Slurm and Prometheus
      ansible.builtin.command:
        argv: ["{{ railyard_home }}/node/setup.sh", controller, "{{ inventory_hostname }}"]
      register: railyard_setup
      changed_when: "'changed: ' in railyard_setup.stdout"

    - name: Show the controller's warnings
      ansible.builtin.debug:
        msg: "{{ railyard_setup.stderr_lines | select('match', 'warning: ') | list }}"
      when: "'warning: ' in railyard_setup.stderr | default('')"

- name: Set up the nodes
  hosts: gpu_nodes
  become: true
  gather_facts: false
  tasks:
    # The controller's munge package made it. It passes through this machine's memory and a
    # temporary file, and is not logged.
    - name: Read the controller's key
      ansible.builtin.slurp:
        src: "{{ railyard_munge_key | default('/etc/munge/munge.key') }}"
      delegate_to: "{{ groups.slurm_controller[0] }}"
      run_once: true # noqa: run-once[task]
      register: railyard_key
      no_log: true

    - name: Give each node the key
      ansible.builtin.copy:
        content: "{{ railyard_key.content }}"
        dest: "{{ railyard_home }}/munge.base64"
        mode: "0600"
      no_log: true

    - name: Set up the GPUs, the drives and the mounts, and start Slurm
      ansible.builtin.command:
        argv: ["{{ railyard_home }}/node/setup.sh", node, "{{ inventory_hostname }}"]
      register: railyard_setup
      changed_when: "'changed: ' in railyard_setup.stdout"

    - name: Show the nodes' warnings
      ansible.builtin.debug:
        msg: "{{ railyard_setup.stderr_lines | select('match', 'warning: ') | list }}"
      when: "'warning: ' in railyard_setup.stderr | default('')"
