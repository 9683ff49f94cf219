; The NSIS recipe for a per-user installer, which needs no administrator. build.py makes what it reads.
; Keep this file's byte order mark, or NSIS reads the Japanese in the system's code page.

Unicode true
!define /ifndef COMPRESSOR lzma
SetCompressor /SOLID ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define ROOT "..\.."
!searchparse /file "${ROOT}\engine\version.py" 'VERSION = "' VERSION '"'
!define PROGRAM "$INSTDIR\planefit-window.exe"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Planefit"
!define EXTENSION_KEY "Software\Classes\.planefit"
!define FILE_TYPE "Planefit.Project"
!define FILE_TYPE_KEY "Software\Classes\${FILE_TYPE}"
!define SHCNE_ASSOCCHANGED 0x08000000

Name "Planefit"
BrandingText "Planefit ${VERSION}"
OutFile "${ROOT}\dist\planefit-${VERSION}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Planefit"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON "${ROOT}\build\planefit\icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_PAGE_HEADER_TEXT "$(LicencesTitle)"
!define MUI_PAGE_HEADER_SUBTEXT "$(LicencesSubtitle)"
!define MUI_LICENSEPAGE_TEXT_TOP "$(LicencesTop)"
!define MUI_LICENSEPAGE_TEXT_BOTTOM "$(LicencesBottom)"
!define MUI_LICENSEPAGE_BUTTON "$(InstallButton)"
!insertmacro MUI_PAGE_LICENSE "${ROOT}\build\Licences.txt"
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TEXT "$(Installed)"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_FINISH

!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(FilesStay)"
!define MUI_UNCONFIRMPAGE_TEXT_LOCATION "$(Folder)"
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

; NSIS takes Windows' display language, or else the first.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Japanese

!macro Text name english japanese
    LangString ${name} ${LANG_ENGLISH} "${english}"
    LangString ${name} ${LANG_JAPANESE} "${japanese}"
!macroend

!insertmacro Text LicencesTitle "Install Planefit" "Planefit のインストール"
!insertmacro Text LicencesSubtitle "A workbench for multiple linear regression" "重回帰分析のためのアプリです"
!insertmacro Text LicencesTop "It is built on libraries that have these licences." \
    "使っているライブラリのライセンスは次のとおりです。"
!insertmacro Text LicencesBottom "Planefit will be installed for you alone, and needs no administrator." \
    "現在のユーザーにだけインストールします。管理者の権限は必要ありません。"
!insertmacro Text InstallButton "&Install" "インストール"
!insertmacro Text Installed "Planefit is in the Start menu. To open a .planefit file, double-click it." \
    "スタートメニューから起動できます。$\n$\n保存したプロジェクトは、ダブルクリックで開けます。"
!insertmacro Text FilesStay "Planefit will be removed. Your data, projects and settings stay." \
    "Planefit を削除します。データ、プロジェクト、設定は残ります。"
!insertmacro Text Folder "Folder:" "フォルダー:"
!insertmacro Text FileTypeName "Planefit project" "Planefit プロジェクト"
!insertmacro Text StillRunning "Planefit is running. Save your work and close it, then choose Retry." \
    "Planefit が起動しています。作業を保存して閉じてから、「再試行」を押してください。"
!insertmacro Text OldWindows "Planefit needs 64-bit Windows 10 or later." \
    "Planefit には、64 ビット版の Windows 10 以降が必要です。"

; Windows does not let a running program's file be opened for writing.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} 'MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillRunning)" /SD IDCANCEL IDRETRY'
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

; By name, so that whatever the user saved in the folder stays.
!macro RemoveProgram
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "$INSTDIR\planefit.exe"
    ${If} ${FileExists} "$INSTDIR\_internal\planefit-*.dist-info"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    Delete "${PROGRAM}"
    Delete "$INSTDIR\planefit.exe"
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i ${SHCNE_ASSOCCHANGED}, i 0, p 0, p 0)"
!macroend

Function .onInit
    ${IfNot} ${RunningX64}
    ${OrIfNot} ${AtLeastWin10}
        MessageBox MB_OK|MB_ICONSTOP "$(OldWindows)" /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section Install
    ; An earlier version's libraries must not mix with these.
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${ROOT}\dist\planefit\*"
    File "${ROOT}\build\Licences.txt"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    ; A shortcut starts in this folder, and so does the first Open.
    StrCpy $OUTDIR "$DOCUMENTS"
    CreateShortcut "$SMPROGRAMS\Planefit.lnk" "${PROGRAM}"

    WriteRegStr HKCU "${EXTENSION_KEY}" "" "${FILE_TYPE}"
    WriteRegStr HKCU "${FILE_TYPE_KEY}" "" "$(FileTypeName)"
    WriteRegStr HKCU "${FILE_TYPE_KEY}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "${FILE_TYPE_KEY}\shell\open\command" "" '"${PROGRAM}" "%1"'
    !insertmacro AnnounceFileTypes

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Planefit"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${PROGRAM},0"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\Licences.txt"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Planefit.lnk"

    ; Qt keeps compiled shaders under each program's name. Without /r, only an empty folder goes.
    RMDir /r "$LOCALAPPDATA\planefit-window\cache"
    RMDir "$LOCALAPPDATA\planefit-window"
    RMDir /r "$LOCALAPPDATA\planefit\cache"
    RMDir "$LOCALAPPDATA\planefit\recovery"
    RMDir "$LOCALAPPDATA\planefit"

    ReadRegStr $0 HKCU "${EXTENSION_KEY}" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegKey HKCU "${EXTENSION_KEY}"
    ${EndIf}
    DeleteRegKey HKCU "${FILE_TYPE_KEY}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    !insertmacro AnnounceFileTypes
SectionEnd
